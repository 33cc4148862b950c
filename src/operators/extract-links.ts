import {
  from,
  map,
  mergeMap,
  of,
  tap,
  toArray,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import { canHaveLinks } from '../frontier/lease.js';
import { has, Role } from '../store/roles.js';
import { upToLimit } from '../web/html/link-limit.js';
import { MAX_LINKS } from '../web/html/page-links.js';
import { isSuccess } from '../web/http/http.js';
import { looksLikeSitemap, readSitemap } from '../web/sitemap/sitemap.js';
import { resolveLink, type Link } from '../web/url/link.js';
import { offerLinks, widen, type Page } from './task.js';

/** Data that is left open passes, and any other must be of the task's type. */
type Fitting<Given, Wanted> = unknown extends Given ? unknown : Wanted;

/**
 * Finds the links of each 2xx page, offers them to the crawl and adds them as `links`. They are
 * followed even if a later stage drops the page.
 *
 * ```text
 * page    p|
 * links   (abc|)
 * select  (ac|)     filter((link) => link.url !== b)
 * out     (p|)      with links a and c
 * ```
 *
 * @param select An operator over one page's links, to filter or rewrite them or to give them `data`.
 */
export function extractLinks<P extends Page, Data = unknown>(
  select?: (
    links: Observable<Link>,
    page: P,
  ) => Observable<Link<Data>> & Observable<Link<Fitting<Data, P['data']>>>,
): OperatorFunction<P, P & { readonly links: readonly Link[] }> {
  return mergeMap((page) => {
    const all = linksOf(page);
    const chosen = !select
      ? all
      : all.pipe(
          mergeMap((links) => select(from(links), page) as Observable<Link>),
          map((link) => resolveLink(link, page.url, page.crawl.context().services.routes)),
          toArray(),
        );
    return chosen.pipe(
      map((links) => {
        offerLinks(page, links);
        return widen(page, { links });
      }),
    );
  });
}

function linksOf(page: Page): Observable<readonly Link[]> {
  const { lease, facts, services } = page.crawl.context();
  const listing = readIfListing(page);
  if (listing || !canHaveLinks(lease, page)) return listing?.pipe(map(() => [])) ?? of([]);
  return services.scanner.scan(page.url, page).pipe(
    map(({ links, robots }) => {
      facts.push({ type: 'tagged', metaTags: robots });
      return upToLimit(links, MAX_LINKS, page.url, services.warn);
    }),
  );
}

/** @internal A seed may be a sitemap or a feed, whatever its name and type. What it lists are no links of a page. */
export function readIfListing({ url, status, body, crawl }: Page): Observable<unknown> | undefined {
  const { lease, facts, services } = crawl.context();
  const mayBeOne = isSuccess(status) && has(lease, Role.seed | Role.sitemap);
  if (!mayBeOne || !looksLikeSitemap(body)) return undefined;
  return readSitemap(body, url, services.warn).pipe(
    tap((entries) => facts.push({ type: 'listed', entries })),
  );
}
