import { fetchPage, type Page, type Task } from 'rxcrawl';
import { map, mergeMap, of, type OperatorFunction } from 'rxjs';

/**
 * An operator of your own: `fetchPage`, with the time that it took. It reads the crawl's clock
 * rather than `Date.now()`, so it works in virtual time too.
 */
export function timedFetch<T extends Task>(): OperatorFunction<T, T & Page & { elapsed: number }> {
  return mergeMap((task) => {
    const { scheduler } = task.crawl;
    const start = scheduler.now();
    return of(task).pipe(
      fetchPage(),
      map((page) => ({ ...page, elapsed: scheduler.now() - start })),
    );
  });
}
