import { DEFAULTS } from '../../defaults.js';
import { has, Role } from '../../store/roles.js';
import { isSuccess } from '../../web/http/http.js';
import { originOf } from '../../web/url/url.js';
import type { Change } from '../events.js';
import type { Previous, Rules } from '../frontier.js';
import type { Outcome } from '../outcome.js';
import type { Entry, UrlStore } from '../storage/url-store.js';
import {
  firstPlan,
  nextPlan,
  priorOf,
  withBounds,
  type Bounds,
  type Plan,
  type Prior,
} from './plan.js';

const PRIOR_SAMPLE = 1000;
const PRIOR_LIFETIME = 24 * 3_600_000;
const MAX_PRIORS = 10_000;

/** Gives each URL that a crawl or a recrawl settles its next due time, and keeps its history. */
export class Planner {
  /** The earliest due time that has been set since this was last reset. */
  earliest = Infinity;
  private readonly bounds: Bounds;
  private readonly priors = new Map<string, { prior: Prior; at: number }>();
  private hasListings: boolean;

  constructor(
    private readonly rules: Rules,
    private readonly urls: UrlStore,
  ) {
    const { minInterval, maxInterval } = rules.revisit ?? DEFAULTS;
    this.bounds = { minInterval, maxInterval };
    this.hasListings = urls.note('listings') !== undefined;

    const { calendar } = urls;
    const [stored, wanted] = [urls.note('bounds'), `${minInterval} ${maxInterval}`];
    if (stored === wanted) return;
    // A plain crawl has no say in the bounds: it leaves the next recrawl to apply its own to all.
    urls.setNote('bounds', stored === undefined || rules.revisit ? wanted : 'mixed');
    for (const { id } of stored !== undefined && rules.revisit
      ? urls.entries({ tried: true })
      : []) {
      const plan = calendar.planOf(id);
      if (plan) calendar.setPlan(id, withBounds(plan, this.bounds));
    }
  }

  /** The page that a recrawl has of this URL, to ask for it conditionally and to compare with. */
  previousOf({ id, status = 0, contentType = '' }: Entry): Previous | undefined {
    const { urls } = this;
    const copy = this.rules.revisit && isSuccess(status) ? urls.calendar.copyOf(id) : undefined;
    return (
      copy && {
        ...copy,
        contentType,
        keep(version) {
          urls.calendar.addVersion(id, urls.calendar.planOf(id)?.checkedAt ?? 0, version);
          urls.commit();
        },
      }
    );
  }

  /** Notes the outcome of a URL that is settled now. `change` is what a recrawl found. */
  settle(entry: Entry, outcome: Outcome, change: Change | undefined): void {
    const { calendar } = this.urls;
    const { answer, comparison, found = [] } = outcome;
    const now = this.rules.scheduler.now();
    for (const { key, modifiedAt } of found) if (modifiedAt) this.list(key, modifiedAt, now);
    if (entry.state === 'skipped') return;

    const listing = this.hasListings ? calendar.listingOf(entry.id) : undefined;
    if (listing?.isNews && change) calendar.setListing(entry.id, { ...listing, isNews: false });
    const modifiedAt =
      listing?.modifiedAt ?? (Date.parse(answer?.headers['last-modified'] ?? '') || undefined);
    if (has(entry, Role.sitemap) && outcome.lease?.mode !== 'page') {
      // It costs one request, and may tell of many pages.
      return this.plan(
        entry.id,
        withBounds({ checkedAt: now, interval: 0, dueAt: now }, this.bounds),
      );
    }
    if (!this.rules.revisit) return this.plan(entry.id, firstPlan(now, modifiedAt, this.bounds));

    const known = calendar.planOf(entry.id);
    const prior = this.priorFor(originOf(entry.url));
    if (!known || change === 'new')
      this.plan(entry.id, firstPlan(now, modifiedAt, this.bounds, prior));
    else if (change)
      this.plan(entry.id, nextPlan(known, change !== 'unchanged', now, prior, this.bounds));
    else this.plan(entry.id, this.postponed(known, now));

    calendar.addVisit(entry.id, now, answer?.status, change);
    if (comparison?.version && change) calendar.addVersion(entry.id, now, comparison.version);
  }

  priorFor(host: string): Prior {
    const now = this.rules.scheduler.now();
    const known = this.priors.get(host);
    if (known && now - known.at < PRIOR_LIFETIME) return known.prior;
    const prior = priorOf(this.urls.calendar.sample(host, PRIOR_SAMPLE));
    if (this.priors.size >= MAX_PRIORS) this.priors.clear();
    this.priors.set(host, { prior, at: now });
    return prior;
  }

  /** After a visit that told nothing: soon at first, and less often the longer that goes on. */
  private postponed(plan: Plan, now: number): Plan {
    const interval = Math.round((now - plan.checkedAt) / 4);
    return { ...plan, dueAt: withBounds({ ...plan, checkedAt: now, interval }, this.bounds).dueAt };
  }

  /** A sitemap's lastmod. One that has moved on makes its page due as soon as the bounds allow. */
  private list(key: string, modifiedAt: number, now: number): void {
    const { calendar } = this.urls;
    const id = this.urls.idOf(key);
    const before = id === undefined ? undefined : calendar.listingOf(id);
    if (id === undefined || before?.modifiedAt === modifiedAt) return;
    if (!this.hasListings) this.urls.setNote('listings', 'some');
    this.hasListings = true;

    const plan = calendar.planOf(id);
    const isNews = plan !== undefined && modifiedAt > (before?.modifiedAt ?? plan.checkedAt);
    calendar.setListing(id, { modifiedAt, isNews });
    if (!isNews) return;
    const soonest = Math.max(plan.checkedAt + this.bounds.minInterval, now);
    if (soonest < plan.dueAt) this.plan(id, { ...plan, dueAt: soonest });
  }

  private plan(id: number, plan: Plan): void {
    this.urls.calendar.setPlan(id, plan);
    this.earliest = Math.min(this.earliest, plan.dueAt);
  }
}
