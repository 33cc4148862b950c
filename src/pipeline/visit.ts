import {
  asapScheduler,
  catchError,
  defaultIfEmpty,
  defer,
  filter,
  finalize,
  identity,
  ignoreElements,
  map,
  mergeMap,
  of,
  subscribeOn,
  takeUntil,
  tap,
  timer,
  type MonoTypeOperatorFunction,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import { PageError } from '../errors.js';
import { linkCandidate } from '../frontier/candidate.js';
import { failureOf, type Failure } from '../frontier/events.js';
import type { Attempt, Lease, Visit } from '../frontier/lease.js';
import { directivesOf } from '../operators/directives.js';
import { taskOf, type Task, type VisitContext } from '../operators/task.js';
import { VisitRecorder } from '../operators/visit-recorder.js';
import { discardBody } from '../web/http/body.js';
import { NOTE } from '../web/http/http.js';
import { kindNamedBy } from '../web/http/own-client.js';
import { withoutSecretHeaders } from '../web/http/secrets.js';
import { stripParams } from '../web/url/url.js';
import { builtInPipelineFor } from './robots-and-sitemaps.js';
import type { Run } from './run.js';
import type { Settings } from './settings.js';
import { sitemapCandidates } from './sitemap-candidates.js';
import { warnOfLossyData } from './warnings.js';
import { asOffered } from '../frontier/rules/actions.js';

const REJECTED: Failure = { kind: 'rejected', message: 'retryPage() rejected every attempt' };

/**
 * Runs the pipeline for one URL and emits, once, all that came of it. The pipeline's completion is
 * the acknowledgement, and a throw or a hang is that URL's failure alone.
 *
 * ```text
 * task      t|
 * response  --r|
 * pipeline  ---x-y-|
 * visit     -------(v|)    with r, x and y. If r is to be retried, the visit ends at r.
 * ```
 */
export function visit(
  lease: Lease,
  pipeline: OperatorFunction<Task, unknown>,
  run: Run,
): Observable<Visit> {
  const recorder = new VisitRecorder();
  const context = { lease, recorder, services: run };
  run.meter?.began(lease);
  const builtIn = builtInPipelineFor(lease);

  // The engine hears the response for itself, so no stage can hide a failure or hold up a retry.
  const retried = recorder.response.pipe(
    map((page) => (recorder.page = page)),
    catchError((error) =>
      of((recorder.error = failureOf(error, kindNamedBy(error) ?? 'pipeline'))),
    ),
    filter(() => run.rules.retryOf(attemptOf(context)) !== undefined),
  );

  return defer(() => (builtIn ?? pipeline)(of(taskOf(context)))).pipe(
    tap((value) => recorder.results.push(value)),
    ignoreElements(),
    builtIn ? identity : completeWithin(run.settings, recorder),
    takeUntil(retried),
    catchError((error) => of(failureOf(error, 'pipeline'))),
    defaultIfEmpty(undefined),
    map((failure) => {
      const visited = visitOf(context, failure, run.settings.stripParam);
      run.meter?.ended(visited);
      return visited;
    }),
    finalize(() => {
      recorder.isOver = true;
      recorder.request?.unsubscribe();
      if (recorder.page) discardBody(recorder.page.body);
    }),
    // Never synchronous: a long run of URLs that a filter drops would overflow the stack.
    subscribeOn(asapScheduler),
  );
}

/** The deadline moves by the time that downloads were given past their timeout. */
function completeWithin(
  { deadline, scheduler }: Settings,
  recorder: VisitRecorder,
): MonoTypeOperatorFunction<never> {
  const after = (time: number, allowed: number): Observable<never> =>
    timer(time, scheduler).pipe(
      mergeMap(() => {
        const { overtime } = recorder;
        if (overtime > allowed) return after(overtime - allowed, overtime);
        // Not of the kind `timeout`, which would be retried and held against the host.
        throw new PageError(
          'pipeline',
          `the pipeline did not complete within ${deadline / 1000} s`,
        );
      }),
    );
  return takeUntil(after(deadline, 0));
}

function attemptOf({ lease, recorder, services: { secrets } }: VisitContext): Attempt {
  const { page, error, savedBytes } = recorder;
  if (!page) return { lease, answer: undefined, error };
  const { status, statusText, contentType, body } = page;
  // The pipeline may need a token that the server hands out, but the frontier stores what it is given.
  const kept = withoutSecretHeaders(page.headers);
  const forwardsTo = kept[NOTE.forwardsTo];
  const headers = forwardsTo ? { ...kept, [NOTE.forwardsTo]: secrets.hide(forwardsTo) } : kept;
  const location = page.location && secrets.hide(page.location);
  const bytes = savedBytes ?? body.size;
  return { lease, answer: { status, statusText, headers, contentType, bytes, location }, error };
}

/** @param failure The pipeline's own. That of the request comes first, as its likely cause. */
function visitOf(
  context: VisitContext,
  failure: Failure | undefined,
  stripParam: RegExp | undefined,
): Visit {
  const { lease, answer, error = failure } = attemptOf(context);
  const { links, listed, results, file, records, robots, retry } = context.recorder;
  if (retry && answer)
    return { lease, answer, error: REJECTED, retryAfter: retry.after, found: [], results, file };
  const { noindex, nofollow } = directivesOf(context, answer?.headers);
  const { secrets } = context.services;
  const linked = links.map((named) => {
    const link = secrets.hideInLink(named);
    if (link.data !== undefined) warnOfLossyData(link.data, context.services.warn);
    const url = stripParam ? stripParams(link.url, stripParam) : link.url;
    const offered = url === link.url ? link : { ...link, url };
    return linkCandidate(asOffered(offered, context.services.rules), lease.depth, nofollow);
  });
  const entries = listed.map((entry) => ({ ...entry, url: secrets.hide(entry.url) }));
  const found =
    listed.length > 0 ? linked.concat(sitemapCandidates(lease, entries, stripParam)) : linked;
  return { lease, answer, error, robots, found, results, file, records, noindex, nofollow };
}
