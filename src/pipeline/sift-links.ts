import {
  defer,
  finalize,
  map,
  Subject,
  type MonoTypeOperatorFunction,
  type OperatorFunction,
} from 'rxjs';
import type { Candidate } from '../frontier/candidate.js';
import type { Visit } from '../frontier/lease.js';

/**
 * Passes the links of all visits through one subscription to a synchronous operator, which can so
 * remember earlier ones, and pairs each visit with those of its links that came through.
 *
 * ```text
 * visits  -a---b|     a links to x and y; b to y and z
 * links   -(xy)(z|)   siftLinks(distinct())
 * out     -A---B|     A is [a, [x, y]], and B is [b, [z]]
 * ```
 */
export function siftLinks(
  sieve: MonoTypeOperatorFunction<Candidate>,
): OperatorFunction<Visit, readonly [visit: Visit, links: readonly Candidate[]]> {
  return (visits) =>
    defer(() => {
      const found = new Subject<Candidate>();
      const passed: Candidate[] = [];
      const sifting = sieve(found).subscribe((link) => passed.push(link));
      return visits.pipe(
        map((visit) => {
          for (const link of visit.found) found.next(link);
          return [visit, passed.splice(0)] as const;
        }),
        finalize(() => sifting.unsubscribe()),
      );
    });
}
