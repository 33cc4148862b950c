import { from, map, mergeMap, toArray, type Observable, type OperatorFunction } from 'rxjs';
import { resolveLink, type Link } from '../web/url/link.js';
import type { Page } from './task.js';
import { widen } from './widen.js';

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
export function extractLinks<P extends Page>(
  select?: (links: Observable<Link>, page: P) => Observable<Link>,
): OperatorFunction<P, P & { readonly links: readonly Link[] }> {
  return mergeMap((page) => {
    const all = page.crawl.readLinks(page);
    const chosen = !select
      ? all
      : all.pipe(
          mergeMap((links) => select(from(links), page)),
          map((link) => resolveLink(link, page.url)),
          toArray(),
        );
    return chosen.pipe(
      map((links) => {
        page.crawl.found(links);
        return widen(page, { links });
      }),
    );
  });
}
