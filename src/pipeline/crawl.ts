import {
  connect,
  defer,
  distinct,
  expand,
  finalize,
  ignoreElements,
  map,
  merge,
  mergeMap,
  mergeWith,
  takeUntil,
  tap,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import { intakeKey } from '../frontier/candidate.js';
import type { CrawlEvent } from '../frontier/events.js';
import type { Task } from '../operators/task.js';
import { fetchAndExtract, type LinkedPage } from './default.js';
import { settingsOf, type CrawlOptions } from './options.js';
import { startRun, type Run } from './run.js';
import { seedCandidate, type Seed } from './seed.js';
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
      const events = run.frontier.events as Observable<CrawlEvent<Result, Data>>;
      return merge(events, work).pipe(finalize(run.close));
    });
}

function loop(
  seeds: Observable<Seed>,
  pipeline: OperatorFunction<Task, unknown>,
  run: Run,
): Observable<never> {
  const { frontier, settings } = run;
  const given = seeds.pipe(
    map((seed) => seedCandidate(seed, run.session)),
    tap({ complete: () => frontier.seal() }),
  );

  return frontier.release().pipe(
    // The recursion: each URL, once settled, leads to the URLs that the frontier can then release.
    expand((url) => frontier.release(url)),
    // The pool.
    mergeMap((url) => visit(url, pipeline, run), settings.concurrency),
    connect((visits) =>
      merge(
        // The dedup, in front of the frontier's intake. Seeds join behind it, as it hears no flush
        // while a synchronous source runs. A visit's links go in first…
        visits.pipe(
          mergeMap(({ found }) => found),
          distinct(intakeKey, frontier.flushes),
          mergeWith(given),
          tap((candidate) => frontier.add(candidate)),
        ),
        // …and are committed together with its outcome.
        visits.pipe(tap((outcome) => frontier.settle(outcome))),
      ),
    ),
    takeUntil(settings.stop),
    tap({ complete: () => frontier.finish() }),
    ignoreElements(),
  );
}
