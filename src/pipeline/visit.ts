import {
  asapScheduler,
  catchError,
  defaultIfEmpty,
  defer,
  EMPTY,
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
import type { Lease, Visit } from '../frontier/lease.js';
import { directivesOf } from '../operators/directives.js';
import { taskOf, visitContext, type Services, type Task } from '../operators/task.js';
import { discardBody, NO_BODY } from '../web/http/body.js';
import { NOTE } from '../web/http/http.js';
import { kindNamedBy } from '../web/http/own-client.js';
import { withoutSecretHeaders } from '../web/http/secrets.js';
import { stripParams } from '../web/url/url.js';
import { builtInPipelineFor, sitemapCandidates } from './robots-and-sitemaps.js';
import type { Run } from './run.js';
import type { Settings } from './settings.js';
import { warnOfLossyData } from './warnings.js';
import { asOffered } from '../frontier/rules/actions.js';
import { fold, type Fact, type Learned } from '../operators/facts.js';
import type { Fetch } from '../web/fetch.js';
import type { Answer } from '../web/http/answer.js';
import { asLinked } from '../frontier/rules/policy.js';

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
  lease: Lease | undefined,
  pipeline: OperatorFunction<Task, unknown>,
  run: Run,
): Observable<Visit> {
  if (!lease) return EMPTY;
  const context = visitContext(lease, run);
  const { facts, response, lifetime } = context;
  const builtIn = builtInPipelineFor(lease);
  const noteFailure = (error: Failure): Observable<unknown> =>
    of(facts.push({ type: 'failed', error }));
  run.meter?.began(lease);

  // The engine hears the response for itself, so no stage can hide a failure or hold up a retry.
  const retried = response.pipe(
    tap((page) => {
      facts.push({
        type: 'answered',
        answer: storedAnswerOf(page, run),
        body: page.body,
        at: run.rules.scheduler.now(),
      });
      lifetime.add(() => discardBody(page.body));
    }),
    catchError((error) => noteFailure(failureOf(error, kindNamedBy(error) ?? 'pipeline'))),
    filter(() => {
      const { answer, error } = fold(facts);
      return run.rules.retryOf({ lease, answer, error }) !== undefined;
    }),
  );

  return defer(() => (builtIn ?? pipeline)(of(taskOf(context)))).pipe(
    tap((value) => facts.push({ type: 'emitted', value })),
    ignoreElements(),
    builtIn ? identity : completeWithin(run.settings, facts),
    takeUntil(retried),
    catchError((error) => noteFailure(failureOf(error, 'pipeline'))),
    defaultIfEmpty(undefined),
    map(() => {
      const learned = fold(facts);
      const visited = run.frontier.hosts.learn(
        visitOf(lease, learned, run),
        learned.body ?? NO_BODY,
      );
      run.meter?.ended(visited);
      return visited;
    }),
    finalize(() => lifetime.unsubscribe()),
    // Never synchronous: a long run of URLs that a filter drops would overflow the stack.
    subscribeOn(asapScheduler),
  );
}

/** The deadline moves by the time that downloads were given past their timeout. */
function completeWithin(
  { deadline, scheduler }: Settings,
  facts: readonly Fact[],
): MonoTypeOperatorFunction<never> {
  const after = (time: number, allowed: number): Observable<never> =>
    timer(time, scheduler).pipe(
      mergeMap(() => {
        const { overtime } = fold(facts);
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

/** The pipeline may need a token that the server hands out, but the frontier stores what it is given. */
function storedAnswerOf(page: Fetch, { secrets }: Services): Answer {
  const { status, statusText, contentType, body } = page;
  const kept = withoutSecretHeaders(page.headers);
  const forwardsTo = kept[NOTE.forwardsTo];
  const headers = forwardsTo ? { ...kept, [NOTE.forwardsTo]: secrets.hide(forwardsTo) } : kept;
  const location = page.location && secrets.hide(page.location);
  return { status, statusText, headers, contentType, bytes: body.size, location };
}

function visitOf(lease: Lease, learned: Learned, services: Services): Visit {
  const { answer, error, rejection, links, listed, results, file, records, robots } = learned;
  if (rejection && answer)
    return {
      lease,
      answer,
      error: REJECTED,
      retryAfter: rejection.after,
      found: [],
      results,
      file,
    };
  const { secrets, rules, warn } = services;
  const { stripParam } = rules;
  const { noindex, nofollow } = directivesOf(services, answer?.headers, learned.metaTags);
  const linked = links.map((named) => {
    const link = secrets.hideInLink(named);
    if (link.data !== undefined) warnOfLossyData(link.data, warn);
    const url = link.isFollowed ? stripParams(link.url, stripParam) : asLinked(link.url, rules);
    const offered = asOffered(url === link.url ? link : { ...link, url }, rules);
    return linkCandidate(offered, lease.depth, nofollow && rules.obeysNofollow);
  });
  const entries = listed.map((entry) => ({ ...entry, url: secrets.hide(entry.url) }));
  const found =
    listed.length > 0 ? linked.concat(sitemapCandidates(lease, entries, stripParam)) : linked;
  const { answeredAt, also, robotsText } = learned;
  return {
    lease,
    answer,
    answeredAt,
    error,
    robots,
    found,
    results,
    file,
    records,
    also,
    robotsText,
    noindex,
    nofollow,
  };
}
