import { canHaveLinks } from '../frontier/lease.js';
import type { Headers } from '../web/http/http.js';
import { robotsTags } from '../web/robots/robots-tags.js';
import type { Page, VisitContext } from './task.js';

/** What a page's robots meta tags and X-Robots-Tag ask for, as far as the crawl obeys them. */
export function directivesOf(
  { recorder: { metaTags = [] }, services: { rules, agent } }: VisitContext,
  headers: Headers | undefined,
): { readonly noindex: boolean; readonly nofollow: boolean } {
  const header = headers?.['x-robots-tag'];
  const values = header ? [header, ...metaTags] : metaTags;
  const { noindex, nofollow } = robotsTags(rules.robots ? values : [], agent);
  return { noindex, nofollow: nofollow && rules.obeysNofollow };
}

/** Scans the page for its meta tags, unless an earlier stage has. */
export function saysNoindex(page: Page): boolean {
  const context = page.crawl.context();
  const { lease, recorder, services } = context;
  if (canHaveLinks(lease, page))
    recorder.metaTags ??= services.scanner.scanNow(page.url, page).robots;
  return directivesOf(context, page.headers).noindex;
}
