import { canHaveLinks } from '../frontier/lease.js';
import type { Headers } from '../web/http/http.js';
import { robotsTags } from '../web/robots/robots.js';
import type { Page, Services } from './task.js';
import { fold } from './facts.js';

/** What a page's robots meta tags and X-Robots-Tag ask for, as far as the crawl obeys them. */
export function directivesOf(
  { rules, agent }: Services,
  headers: Headers | undefined,
  metaTags: readonly string[] = [],
): { readonly noindex: boolean; readonly nofollow: boolean } {
  const header = headers?.['x-robots-tag'];
  const values = header ? [header, ...metaTags] : metaTags;
  return robotsTags(rules.robotsMeta ? values : [], agent);
}

/** Scans the page for its meta tags, unless an earlier stage has. */
export function saysNoindex(page: Page): boolean {
  const { lease, facts, services } = page.crawl.context();
  if (canHaveLinks(lease, page) && !fold(facts).metaTags)
    facts.push({ type: 'tagged', metaTags: services.scanner.scanNow(page.url, page).robots });
  return directivesOf(services, page.headers, fold(facts).metaTags).noindex;
}
