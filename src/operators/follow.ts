import { tap, type MonoTypeOperatorFunction } from 'rxjs';
import { isSuccess } from '../web/http/http.js';
import { resolveLink, type Link } from '../web/url/link.js';
import { offerLinks, type Page } from './task.js';

type Target<Data> = string | URL | Link<Data> | false | null | undefined;

/**
 * Queues the URLs or requests that a function computes from each 2xx page, such as the next page of a JSON API.
 * They may be relative, count as links of that page, and go through scope and dedup like any other.
 *
 * ```ts
 * follow((page) => JSON.parse(page.text()).next)
 * follow((page) => ids(page).map((id) => ({ url: `/items/${id}`, data: { id } })))
 * ```
 */
export function follow<P extends Page>(
  targets: (page: P) => Target<P['data']> | readonly Target<P['data']>[],
): MonoTypeOperatorFunction<P> {
  return tap((page) => {
    if (!isSuccess(page.status)) return;
    const named = [targets(page)].flat() as Target<unknown>[];
    const { routes } = page.crawl.context().services;
    offerLinks(
      page,
      named.flatMap((target) =>
        target ? { ...resolveLink(target, page.url, routes), isFollowed: true } : [],
      ),
    );
  });
}
