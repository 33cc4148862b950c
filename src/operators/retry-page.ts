import {
  EMPTY,
  first,
  from,
  isObservable,
  mergeMap,
  of,
  type MonoTypeOperatorFunction,
  type Observable,
} from 'rxjs';
import { isPromise, type Page } from './task.js';

/** Whether to ask for a page again, or after how many milliseconds. */
export type RetryVerdict = boolean | { readonly after: number } | null | undefined;

/**
 * Asks again for a page that is not what was wanted, such as a "slow down" page with status 200.
 * The URL gets a new due time and frees its slot. That counts against `retries` and slows the host
 * down, and the URL fails as `rejected` when the retries are spent. Put it before `savePage`.
 *
 * ```text
 * page   p|     q|
 * wants  true   false
 * out    |      q|
 * ```
 */
export function retryPage<P extends Page>(
  wants: (page: P) => RetryVerdict | Observable<RetryVerdict> | PromiseLike<RetryVerdict>,
): MonoTypeOperatorFunction<P> {
  return mergeMap((page) => {
    const said = wants(page);
    const verdicts = isObservable(said) || isPromise(said) ? from(said) : of(said);
    return verdicts.pipe(
      first(null, false),
      mergeMap((verdict) => {
        if (!verdict) return of(page);
        const { after } = verdict === true ? { after: undefined } : verdict;
        if (after !== undefined && !(after >= 0 && after < Infinity)) {
          throw new TypeError(
            `retryPage() needs a number of milliseconds for "after", not ${after}`,
          );
        }
        page.crawl.context().facts.push({ type: 'rejected', after });
        return EMPTY;
      }),
    );
  });
}
