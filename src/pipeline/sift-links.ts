import {
  defer,
  finalize,
  map,
  Observable,
  type Observer,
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
      // A Subject would do, at twice the cost for each of a site's millions of links.
      let found: Observer<Candidate>;
      const passed: Candidate[] = [];
      const sifting = sieve(new Observable((subscriber) => void (found = subscriber))).subscribe(
        (link) => passed.push(link),
      );
      return visits.pipe(
        map((visit) => {
          for (const link of visit.found) found.next(link);
          return [visit, passed.splice(0)] as const;
        }),
        finalize(() => sifting.unsubscribe()),
      );
    });
}
