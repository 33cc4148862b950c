import { map, mergeMap, of, type OperatorFunction } from 'rxjs';
import { isSuccess } from '../web/http/http.js';
import type { Page } from './task.js';
import { widen } from './widen.js';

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
    if (!isSuccess(page.status)) return of(widen(page, { file: undefined }));
    const { recorder, services } = page.crawl.context();
    return services.save(page, dir).pipe(
      map((file) => {
        recorder.file = file;
        return widen(page, { file });
      }),
    );
  });
}
