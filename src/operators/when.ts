import { mergeMap, of, type OperatorFunction } from 'rxjs';
import type { Task } from './task.js';

/**
 * Sends the pages that pass a test through an operator. The others pass by.
 *
 * ```text
 * pages  a-b-c|    b passes
 * out    a-B-c|
 * ```
 *
 * @param test A pattern for the URL, or a predicate. A type guard narrows the page, and so its `data`.
 */
export function when<P extends Task, Passing extends P, R>(
  test: (page: P) => page is Passing,
  operator: OperatorFunction<Passing, R>,
): OperatorFunction<P, P | R>;
export function when<P extends Task, R>(
  test: RegExp | ((page: P) => unknown),
  operator: OperatorFunction<P, R>,
): OperatorFunction<P, P | R>;
export function when(
  test: RegExp | ((page: Task) => unknown),
  operator: OperatorFunction<Task, unknown>,
): OperatorFunction<Task, unknown> {
  // Unlike `test`, `search` does not remember where a pattern with the flag `g` last matched.
  const passes = typeof test === 'function' ? test : ({ url }: Task) => url.search(test) >= 0;
  return mergeMap((page) => (passes(page) ? operator(of(page)) : of(page)));
}
