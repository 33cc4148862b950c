import { last, map, mergeMap, of, tap, type SchedulerLike } from 'rxjs';
import type { Rules } from '../frontier/rules/rules.js';
import { RecordKeeper, shelfOf } from '../scrape/record-keeper.js';
import type { HttpResponse } from '../web/http/http.js';
import { dueTime, firstPlan, withBounds, type Bounds } from './calendar/plan.js';
import { boundsNote, calendarOf, Planner } from './calendar/planner.js';
import type { Prior } from './calendar/rate.js';
import type { Change } from '../frontier/events.js';
import { isProbe, type Lease, type LeasedRequest, type Outcome } from '../frontier/lease.js';
import type { FollowUp, Strategy } from '../frontier/rules/rules.js';
import type { Copy, Entry, UrlStore } from '../frontier/storage/url-store.js';
import { asksToRender, type Job, type Settings } from '../pipeline/settings.js';
import { isShell } from '../web/html/shell.js';
import { isHtml, sniffMediaType } from '../web/http/content-type.js';
import { isPageStatus, type HttpStep } from '../web/http/http.js';
import { originOf } from '../web/url/url.js';
import { changeOf, compare, conditionsFor, previousCopy, type Comparison } from './compare.js';
import type { PreviousCopy } from './compare.js';
import { nextPlan, priorOf } from './learning.js';
import { Rounds, type Revisit } from './rounds.js';
import { THIS_RUN } from '../frontier/rules/budget.js';
import type { Reading } from '../web/page-text.js';
import { discardBody } from '../web/http/body.js';

const PRIOR_SAMPLE = 1000;
const PRIOR_LIFETIME = 24 * 3_600_000;
const MAX_PRIORS = 10_000;

/** What makes a crawl a recrawl: conditional requests, comparing, and queueing what falls due. */
export function recrawlJob(
  revisit: Revisit,
  rules: Rules,
  settings: Settings,
  how: Reading & { readonly ignored: readonly RegExp[] },
): Job {
  const reading = { ...how, defaultEncoding: settings.defaultEncoding };
  const comparisons = new WeakMap<Lease, Comparison>();
  // The frontier opens its store, and asks for the follow-up, before it releases any URL.
  let urls: UrlStore;

  const conditions: HttpStep = (next) => (request: LeasedRequest) => {
    const { lease } = request;
    if (!lease?.id || isProbe(lease) || lease.mode === 'sitemap' || request.url !== lease.url)
      return next(request);
    const previous = previousCopy(urls, lease.id, settings.savesPage?.(lease.url));
    // A rendered page is asked for unconditionally: its HTML can stay the same while its scripts show something new.
    const isRendered =
      previous &&
      isHtml(previous.contentType) &&
      (asksToRender(settings) || (settings.render && isSavedShell(previous)));
    // A pipeline reads records from the page, so with no saved copy to give it, a 304 will not do.
    const copy = settings.isOwnPipeline ? savedCopy(urls.get(lease.id), previous) : undefined;
    const needsBody = settings.isOwnPipeline && !copy && shelfOf(urls).get(lease.id) !== undefined;
    const headers =
      isRendered || needsBody
        ? request.headers
        : { ...conditionsFor(previous), ...request.headers };
    return next({ ...request, headers }).pipe(
      mergeMap((response) => {
        if (response.status === 304 && copy) return of({ ...response, copy });
        if (!isPageStatus(response.status)) return of(response);
        const page = { ...response, contentType: sniffMediaType(response) };
        return compare(page, previous, reading).pipe(
          tap({
            next: (comparison) => comparisons.set(lease, comparison),
            // If the visit ends while a PDF is read, nothing else knows of its temporary file.
            unsubscribe: () => discardBody(response.body),
          }),
          last(),
          map(() => response),
        );
      }),
    );
  };
  const followUp: Strategy['followUp'] = (store, requeue) => {
    const checkedAt = (id: number): number | undefined => calendarOf(store).planOf(id)?.checkedAt;
    const revisits = new Revisits(
      (urls = store),
      requeue,
      revisit,
      settings.scheduler,
      comparisons,
    );
    return new RecordKeeper(store, rules, { requeue, checkedAt, ignored: how.ignored }).around(
      revisits,
    );
  };
  return { conditions, strategy: { budget: THIS_RUN, takeQueue, wantsPages: false, followUp } };
}

/** A shell that an earlier run could not render. Few are large, so large files are not read. */
const isSavedShell = ({ body }: Copy): boolean =>
  !!body && body.size < 16_384 && isShell(body.bytes());

function savedCopy(
  { status, file }: Entry,
  previous: PreviousCopy | undefined,
): HttpResponse['copy'] {
  if (!previous?.body || !status || file === undefined) return undefined;
  const headers = { 'content-type': previous.contentType, ...previous.headers };
  return { status, statusText: 'OK', headers, body: previous.body, file };
}

/**
 * A recrawl must not run on into all that a limited crawl left queued, so that is set aside until the
 * next crawl. Settled URLs that an earlier run had queued again leave, as this one finds them anew.
 */
function takeQueue(urls: UrlStore): void {
  const followsCrawl = urls.note('run') !== 'recrawl';
  for (const entry of urls.entries({ todo: 'release' })) {
    if (entry.state !== 'queued') urls.put({ ...entry, todo: undefined });
    else if (followsCrawl) urls.put({ ...entry, todo: 'later' });
  }
  urls.setNote('run', 'recrawl');
}

/** Keeps each page's history, learns from it when the page is next due, and queues it then. */
class Revisits implements FollowUp {
  private readonly planner: Planner;
  private readonly rounds: Rounds;
  private readonly priors = new Map<string, { prior: Prior; at: number }>();

  constructor(
    private readonly urls: UrlStore,
    requeue: (id: number) => void,
    private readonly revisit: Revisit,
    private readonly scheduler: SchedulerLike,
    private readonly comparisons: WeakMap<Lease, Comparison>,
  ) {
    applyBounds(urls, revisit);
    this.planner = new Planner(urls, scheduler, revisit);
    this.rounds = new Rounds(revisit, urls, requeue, this.planner, (host) => this.priorFor(host));
  }

  changeOf(before: Entry, outcome: Outcome): Change | undefined {
    const { lease } = outcome;
    if (!lease || lease.mode === 'sitemap') return undefined;
    return changeOf(before, outcome, this.comparisons.get(lease)?.isSame);
  }

  settled(entry: Entry, outcome: Outcome): void {
    const calendar = calendarOf(this.urls);
    const { lease, answer, error, change } = outcome;
    this.planner.settled(entry, outcome, (now, modifiedAt) => {
      const version = lease && this.comparisons.get(lease)?.version;
      if (answer ?? error) calendar.addVisit(entry.id, now, outcome);
      if (version && change) calendar.addVersion(entry.id, now, version);

      const known = calendar.planOf(entry.id);
      const prior = this.priorFor(originOf(entry.url));
      if (!known || change === 'new') return firstPlan(now, modifiedAt, this.revisit, prior);
      if (change) return nextPlan(known, change !== 'unchanged', now, prior, this.revisit);
      // The visit failed, so it told nothing. The next comes soon at first, and later the longer the failures last.
      return {
        ...known,
        dueAt: dueTime(now, Math.round((now - known.checkedAt) / 4), this.revisit),
      };
    });
  }

  queueDue(now: number, budget: number): void {
    this.rounds.queueDue(now, budget);
  }

  wakeAt(now: number): number | undefined {
    return this.rounds.wakeAt(now);
  }

  private priorFor(host: string): Prior {
    const now = this.scheduler.now();
    const known = this.priors.get(host);
    if (known && now - known.at < PRIOR_LIFETIME) return known.prior;
    const prior = priorOf(calendarOf(this.urls).sample(host, PRIOR_SAMPLE));
    if (this.priors.size >= MAX_PRIORS) this.priors.clear();
    this.priors.set(host, { prior, at: now });
    return prior;
  }
}

/** Moves every due time into the bounds, if the plans were made with other bounds or by a plain crawl. */
function applyBounds(urls: UrlStore, bounds: Bounds): void {
  const calendar = calendarOf(urls);
  if ([undefined, boundsNote(bounds)].includes(urls.note('bounds'))) return;
  for (const { id } of urls.entries({ tried: true })) {
    const plan = calendar.planOf(id);
    if (plan) calendar.setPlan(id, withBounds(plan, bounds));
  }
  urls.setNote('bounds', boundsNote(bounds));
}
