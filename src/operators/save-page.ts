import { map, mergeMap, of, type OperatorFunction } from 'rxjs';
import { isPageStatus } from '../web/http/http.js';
import { variantOf } from '../web/http/queued-request.js';
import { widen, type Page } from './task.js';

/**
 * Saves each 2xx body untouched and atomically, and adds its `file`. Other pages pass without one.
 *
 * ```text
 * page   p|
 * store  --f|
 * out    --s|
 * ```
 *
 * @param dir The folder to save under; `file` is relative to it. Without it, pages go to the crawl
 *   folder of a `sqliteFrontier`. The crawl's `store` option takes the place of both.
 */
export function savePage<P extends Page>(
  dir?: string,
): OperatorFunction<P, P & { readonly file: string | undefined }> {
  return mergeMap((page) => {
    if (!isPageStatus(page.status)) return of(widen(page, { file: undefined }));
    const { lease, facts, services } = page.crawl.context();
    const variant = lease.request && variantOf(lease.request);
    return services.save(variant ? widen(page, { variant }) : page, dir).pipe(
      map((file) => {
        facts.push({ type: 'saved', file, bytes: page.body.size });
        return widen(page, { file });
      }),
    );
  });
}
