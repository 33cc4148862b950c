import { tap, type MonoTypeOperatorFunction } from 'rxjs';
import { canHaveLinks } from '../frontier/lease.js';
import { isHtml } from '../web/http/content-type.js';
import { resolveLink, type Link } from '../web/url/link.js';
import { parseUrl, parseWebUrl } from '../web/url/url.js';
import { offerLinks, type Page } from './task.js';

/** What may be queued with a link. */
export type LinkExtras<Data = unknown> = Pick<Link<Data>, 'data' | 'priority' | 'key'>;

/**
 * Queues the links of each 2xx HTML page that match a CSS selector, or that are inside what matches.
 * None is ever taken for barren, but one that would change something on the site is still skipped.
 *
 * ```ts
 * followLinks('a.product', (link) => ({ data: { name: link.text() } }))
 * ```
 */
export function followLinks<P extends Page>(
  css: string,
  extrasOf?: (element: ReturnType<Page['$']>, page: P) => LinkExtras<P['data']> | undefined,
): MonoTypeOperatorFunction<P> {
  return tap((page) => {
    const { lease, facts, services } = page.crawl.context();
    if (!canHaveLinks(lease, page) || !isHtml(page.contentType)) return;
    const { $, url } = page;
    const { links, robots } = services.scanner.scanNow(url, page);
    facts.push({ type: 'tagged', metaTags: robots });
    // The scan knows which links act.
    const scanned = new Map(
      links.filter(({ embedded }) => !embedded).map((link) => [link.url, link]),
    );
    const base = parseUrl($('base[href]').attr('href') ?? '', url)?.href ?? url;
    const chosen = $(css)
      .toArray()
      .flatMap((node) => {
        const element = $(node);
        const extras = extrasOf?.(element, page);
        return (element.is('[href]') ? element : element.find('a[href]'))
          .toArray()
          .flatMap((anchor) => {
            const href = $(anchor).attr('href')!;
            if (!parseWebUrl(href, base)) return [];
            const link = resolveLink({ ...extras, url: href }, base, services.routes);
            return { ...scanned.get(link.url), ...link, isChosen: true };
          });
      });
    offerLinks(page, chosen);
  });
}
