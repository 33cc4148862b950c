import { map, mergeMap, type OperatorFunction } from 'rxjs';
import type { Fetch, Task } from './task.js';
import { widen } from './widen.js';

/**
 * Requests the task's URL and emits the page, whatever its status. A redirect is emitted as it is,
 * and its target becomes a task of its own. An attempt that will be retried emits nothing.
 *
 * ```text
 * task   t|
 * HTTP   ---r|
 * page   ---p|
 * ```
 */
export function fetchPage<T extends Task>(): OperatorFunction<T, T & Fetch> {
  return mergeMap((task) => task.crawl.fetch(task.url).pipe(map((page) => widen(task, page))));
}
