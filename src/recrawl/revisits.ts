import type { SchedulerLike } from 'rxjs';
import type { Change } from '../frontier/events.js';
import type { Lease, Outcome } from '../frontier/lease.js';
import type { FollowUp } from '../frontier/rules/rules.js';
import type { Entry, UrlTable } from '../frontier/storage/url-store.js';
import { originOf } from '../web/url/url.js';
import { dueTime, firstPlan, withBounds, type Bounds } from './calendar/plan.js';
import { boundsNote, calendarOf, Planner } from './calendar/planner.js';
import type { Prior } from './calendar/rate.js';
import { changeOf, type Comparison } from './compare.js';
import { nextPlan, PRIOR_SAMPLE, priorOf } from './learning.js';

const PRIOR_LIFETIME = 24 * 3_600_000;
const MAX_PRIORS = 10_000;

/** What lasts for a whole run. */
interface Run {
  readonly bounds: Bounds;
  readonly scheduler: SchedulerLike;
  readonly comparisons: WeakMap<Lease, Comparison>;
  readonly priors: Map<string, { prior: Prior; at: number }>;
}

/** Keeps each page's history, and learns from it when the page is next due. */
export class Revisits implements FollowUp {
  readonly planner: Planner;

  constructor(
    private readonly urls: UrlTable,
    private readonly run: Run,
  ) {
    this.planner = new Planner(urls, run.scheduler, run.bounds);
  }

  changeOf(before: Entry, outcome: Outcome): Change | undefined {
    const { lease } = outcome;
    if (!lease || lease.mode === 'sitemap') return undefined;
    return changeOf(before, outcome, this.run.comparisons.get(lease)?.isSame);
  }

  settled(entry: Entry, outcome: Outcome): void {
    const calendar = calendarOf(this.urls);
    const { lease, answer, error, change } = outcome;
    this.planner.settled(entry, outcome, (now, modifiedAt) => {
      const version = lease && this.run.comparisons.get(lease)?.version;
      if (answer ?? error) calendar.addVisit(entry.id, now, outcome);
      if (version && change) calendar.addVersion(entry.id, now, version);

      const known = calendar.planOf(entry.id);
      const prior = this.priorFor(originOf(entry.url));
      if (!known || change === 'new') return firstPlan(now, modifiedAt, this.run.bounds, prior);
      if (change) return nextPlan(known, change !== 'unchanged', now, prior, this.run.bounds);
      // The visit failed, so it told nothing. The next comes soon at first, and later the longer the failures last.
      return {
        ...known,
        dueAt: dueTime(now, Math.round((now - known.checkedAt) / 4), this.run.bounds),
      };
    });
  }

  priorFor(host: string): Prior {
    const { priors, scheduler } = this.run;
    const known = priors.get(host);
    if (known && scheduler.now() - known.at < PRIOR_LIFETIME) return known.prior;
    const sample = calendarOf(this.urls).sample(host, PRIOR_SAMPLE);
    const prior = priorOf(sample ?? []);
    if (priors.size >= MAX_PRIORS) priors.clear();
    if (sample) priors.set(host, { prior, at: scheduler.now() });
    return prior;
  }
}

/** Moves every due time into the bounds, if the plans were made with other bounds or by a plain crawl. */
export function applyBounds(urls: UrlTable, bounds: Bounds): void {
  const calendar = calendarOf(urls);
  if ([undefined, boundsNote(bounds)].includes(urls.note('bounds'))) return;
  for (const { id } of urls.entries({ tried: true })) {
    const plan = calendar.planOf(id);
    if (plan) calendar.setPlan(id, withBounds(plan, bounds));
  }
  urls.setNote('bounds', boundsNote(bounds));
}
