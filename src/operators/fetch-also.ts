import { catchError, map, mergeMap, of, type OperatorFunction } from 'rxjs';
import { PageError } from '../errors.js';
import { keyOf } from '../frontier/candidate.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import { isPageStatus } from '../web/http/http.js';
import { queuedRequestOf, variantOf } from '../web/http/queued-request.js';
import { resolveLink, type Link } from '../web/url/link.js';
import { fold } from './facts.js';
import { saveAlso } from './save-page.js';
import { widen, type Page } from './task.js';

/**
 * Makes one more request for each 2xx page, and adds its answer as `also`. That happens within the
 * page's visit, under the crawl's politeness, robots.txt and retries. It is saved if the page is.
 * Any other page ends here.
 *
 * ```text
 * page   p|
 * HTTP   ---r|
 * out    ---q|    p, with r as `also`
 * ```
 */
export function fetchAlso<P extends Page>(
  target: (page: P) => string | URL | Omit<Link, 'data' | 'priority' | 'key'>,
): OperatorFunction<P, P & { readonly also: Fetch }> {
  return mergeMap((page) => {
    if (!isPageStatus(page.status) || page.location !== undefined) return of();
    const { facts, services } = page.crawl.context();
    const link = services.secrets.hideInLink(resolveLink(target(page), page.url));
    const { url } = link;
    const request = queuedRequestOf(link);
    const extend = (time: number): unknown => facts.push({ type: 'extended', time });
    return services.fetchAlso({ url, request, page: page.url, extend }).pipe(
      catchError((cause) => {
        throw cause instanceof PageError
          ? new PageError(cause.kind, `${url}, which it needs, failed: ${cause.message}`, { cause })
          : cause;
      }),
      mergeMap((response) => {
        const also = fetchOf(url, response, services.defaultEncoding);
        const answer = { ...also, url, key: keyOf({ url }, request), variant: variantOf(request) };
        facts.push({ type: 'also', answer });
        const { savedIn } = fold(facts);
        return (savedIn ? saveAlso(page, savedIn.dir) : of([])).pipe(
          map(() => widen(page, { also })),
        );
      }),
    );
  });
}
