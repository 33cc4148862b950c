import {
  buffer,
  concatMap,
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
  pipe,
  repeat,
  share,
  takeUntil,
  tap,
  zip,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import { intakeKey } from '../frontier/candidate.js';
import type { CrawlEvent } from '../frontier/events.js';
import type { Page, Task } from '../operators/task.js';
import { mannersOf } from './options.js';
import { startRun, type Run } from './run.js';
import { seedCandidate, type Seed } from './seed.js';
import { settingsOf, type EngineOptions, type JobFactory } from './settings.js';
import { visit } from './visit.js';
import { extractLinks } from '../operators/extract-links.js';
import { fetchPage } from '../operators/fetch-page.js';
import type { Link } from '../web/url/link.js';
import { warningOfNoAnswer } from './warnings.js';

/** The second form lets a first `filter` see a task while `Data` is still being inferred. */
export type Pipeline<Result, Data> =
  OperatorFunction<Task<Data>, Result> | OperatorFunction<Task, Result>;

export type LinkedPage = Page & { readonly links: readonly Link[] };

const fetchAndExtract: OperatorFunction<Task, unknown> = pipe(fetchPage(), extractLinks());

/** The one engine. A crawl, a recrawl and a link check are jobs that are handed to it. */
export function runJob<Result, Data>(
  pipeline = fetchAndExtract as Pipeline<Result, Data>,
  options: EngineOptions,
  job: JobFactory,
): OperatorFunction<Seed<Data>, CrawlEvent<Result, Data>> {
  const { isOwnPipeline = pipeline !== fetchAndExtract } = options;
  const { notes = { options: mannersOf(options), ...(isOwnPipeline && { pipeline: 'own' }) } } =
    options;
  const settings = settingsOf({ ...options, isOwnPipeline, notes });
  return (seeds) =>
    defer(() => {
      const run = startRun(settings, job);
      const work = loop(seeds, pipeline as OperatorFunction<Task, unknown>, run);
      const events = run.frontier.events.pipe(
        tap<CrawlEvent>((event) => run.meter?.reported(event)),
        warningOfNoAnswer(run.rules.onTrouble),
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

  // The recursion: each URL, once settled, leads to those that are due after it.
  const dueUrls = frontier.release().pipe(
    expand((due) => due.successors),
    // When it has run dry, what was put off until all else is done gets another round.
    repeat({ delay: () => (frontier.releaseDeferred() ? of('again') : EMPTY) }),
  );

  // The pool: a due URL waits here for a slot, and then claims its lease.
  const visits = dueUrls.pipe(
    mergeMap((due) => visit(due.claim(), pipeline, run), settings.concurrency),
    share(),
  );

  // The dedup: most links of a site are repeats, which the frontier need not look up.
  const newLinks = visits.pipe(
    concatMap(({ found }) => found),
    distinct(intakeKey, frontier.flushes),
    buffer(visits),
  );

  // Each visit is committed together with its new links, which makes more URLs due.
  const settling = zip(newLinks, visits).pipe(
    tap(([links, visited]) => frontier.settle(visited, links)),
  );

  return merge(seeding, settling).pipe(
    takeUntil(run.stop),
    tap({ complete: () => frontier.finish() }),
    ignoreElements(),
  );
}
