import {
  defer,
  distinct,
  EMPTY,
  expand,
  finalize,
  ignoreElements,
  map,
  merge,
  mergeMap,
  of,
  repeat,
  takeUntil,
  tap,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import { intakeKey } from '../frontier/candidate.js';
import type { CrawlEvent } from '../frontier/events.js';
import type { Task } from '../operators/task.js';
import { fetchAndExtract, type LinkedPage } from './default.js';
import type { CrawlOptions } from './options.js';
import { startRun, type Run } from './run.js';
import { seedCandidate, type Seed } from './seed.js';
import { settingsOf } from './settings.js';
import { siftLinks } from './sift-links.js';
import { visit } from './visit.js';

/** The second form lets a first `filter` see a task while `Data` is still being inferred. */
export type Pipeline<Result, Data> =
  OperatorFunction<Task<Data>, Result> | OperatorFunction<Task, Result>;

/**
 * Crawls breadth-first from the seeds, runs `pipeline` once for each URL, and emits one event for
 * each. It completes when the seeds have and the frontier has drained; unsubscribing aborts what is
 * in flight.
 *
 * ```text
 * seeds   (a|)          a links to b and c; c links back to a
 * a       --|
 * b         ----|
 * c         --|
 * events  --a-c-(b|)
 * ```
 *
 * @param pipeline What is done with one URL. By default, `fetchPage()` and then `extractLinks()`.
 */
export function crawl<Result = LinkedPage, Data = unknown>(
  pipeline = fetchAndExtract as Pipeline<Result, Data>,
  options: CrawlOptions = {},
): OperatorFunction<Seed<Data>, CrawlEvent<Result, Data>> {
  const settings = settingsOf(options);
  return (seeds) =>
    defer(() => {
      const run = startRun(settings);
      const work = loop(seeds, pipeline as OperatorFunction<Task, unknown>, run);
      const events = run.frontier.events.pipe(
        tap<CrawlEvent>((event) => run.meter?.reported(event)),
      );
      return merge(events as Observable<CrawlEvent<Result, Data>>, work).pipe(finalize(run.close));
    });
}

function loop(
  seeds: Observable<Seed>,
  pipeline: OperatorFunction<Task, unknown>,
  run: Run,
): Observable<never> {
  const { frontier, settings } = run;

  const seeding = seeds.pipe(
    map((seed) => seedCandidate(seed, run)),
    tap({ next: (seed) => frontier.add(seed), complete: () => frontier.seal() }),
  );

  const crawling = frontier.release().pipe(
    // The recursion: each URL, once settled, leads to those that are due after it.
    expand((url) => url.successors),
    // When it has run dry, what was put off until all else is done gets another round.
    repeat({ delay: () => (frontier.releaseDeferred() ? of('again') : EMPTY) }),
    // The pool. A slot that opens goes to the best URL that is due by then.
    mergeMap(() => {
      const lease = frontier.claim();
      return lease ? visit(lease, pipeline, run) : EMPTY;
    }, settings.concurrency),
    // The dedup. Most links of a site are repeats, which the frontier need not look up.
    siftLinks(distinct(intakeKey, frontier.flushes)),
    tap(([visited, newLinks]) => frontier.settle(visited, newLinks)),
  );

  return merge(seeding, crawling).pipe(
    takeUntil(run.stop),
    tap({ complete: () => frontier.finish() }),
    ignoreElements(),
  );
}
