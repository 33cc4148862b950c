import { asapScheduler, Observable, of, subscribeOn, type OperatorFunction } from 'rxjs';
import { FatalError, messageOf, PageError, UsageError } from '../errors.js';
import type { Failure } from '../frontier/events.js';
import type { Lease, Visit } from '../frontier/frontier.js';
import type { Task } from '../operators/task.js';
import type { Run } from './run.js';
import { readRobots, readListedUrls } from './robots-and-sitemaps.js';
import { VisitRecorder } from '../operators/visit-recorder.js';

/**
 * Runs the pipeline for one URL and emits, once, all that came of it. The pipeline's completion is
 * the acknowledgement, and a throw or a hang is that URL's failure alone.
 */
export function visit(
  lease: Lease,
  pipeline: OperatorFunction<Task, unknown>,
  run: Run,
): Observable<Visit> {
  const { deadline, scheduler } = run.settings;
  return new Observable<Visit>((subscriber) => {
    const end = (error?: Failure): void => {
      if (subscriber.closed) return;
      subscriber.next(log.toVisit(error));
      subscriber.complete();
    };
    const fail = (error: unknown): void => {
      if (error instanceof FatalError || error instanceof UsageError) subscriber.error(error);
      else
        end({
          kind: error instanceof PageError ? error.kind : 'pipeline',
          message: messageOf(error),
        });
    };
    const log = new VisitRecorder(lease, run, end);
    subscriber.add(() => log.close());

    if (lease.mode !== 'robots' && lease.mode !== 'sitemap') {
      // Not a `timeout`, which would be retried and held against the host.
      const message = `the pipeline did not complete within ${deadline / 1000} s`;
      subscriber.add(scheduler.schedule(() => end({ kind: 'pipeline', message }), deadline));
    }
    try {
      subscriber.add(
        work(log, pipeline, run).subscribe({
          next: (value) => log.results.push(value),
          error: fail,
          complete: end,
        }),
      );
    } catch (error) {
      fail(error);
    }
    // Never synchronous: a long run of URLs that a filter drops would overflow the stack.
  }).pipe(subscribeOn(asapScheduler));
}

function work(
  log: VisitRecorder,
  pipeline: OperatorFunction<Task, unknown>,
  run: Run,
): Observable<unknown> {
  if (log.lease.mode === 'robots') return readRobots(log, run);
  if (log.lease.mode === 'sitemap') return readListedUrls(log, run);
  const { url, key, depth, data, redirects = [], attempt } = log.lease;
  return pipeline(of({ url, key, depth, data, redirects, attempt, crawl: log.ports }));
}
