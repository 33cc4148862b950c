// When a page is due again, and which pages a limited budget is best spent on. Times are in ms.
import TinyQueue from 'tinyqueue';
import {
  afterVisit,
  DAY,
  decode,
  DEFAULT_PRIOR,
  encode,
  fitPrior,
  fromAge,
  type Likelihood,
  NO_EVIDENCE,
  type Prior,
  typicalPeriod,
  worthOfFetch,
} from './rate.js';

export type { Prior };

export interface Bounds {
  readonly minInterval: number;
  readonly maxInterval: number;
}

export interface Plan {
  /** The last visit that told whether the page had changed. */
  readonly checkedAt: number;
  /** Whole ms, not clamped, so that other bounds can be applied later. */
  readonly interval: number;
  /** `checkedAt` plus the clamped interval. */
  readonly dueAt: number;
  /** What Last-Modified or a sitemap's lastmod said at the first fetch. */
  readonly modifiedAt?: number;
  /** All that the visits have shown, in its stored form; absent until the first revisit. */
  readonly evidence?: Uint8Array;
}

function knownOf({
  evidence,
  modifiedAt,
  checkedAt,
}: Omit<Plan, 'interval' | 'dueAt'>): Likelihood {
  if (evidence) return decode(evidence);
  return modifiedAt === undefined ? NO_EVIDENCE : fromAge(checkedAt - modifiedAt);
}

/** At least 1, for two visits in one ms and for a clock that was set back. */
function elapsedSince(plan: Plan, now: number): number {
  return Math.max(1, now - plan.checkedAt);
}

/**
 * One visit for each change, up to a day. Beyond that the interval grows as the root of the period,
 * which shares visits best among slow pages: a yearly page visited yearly is stale for months.
 */
function intervalOf(known: Likelihood, prior: Prior): number {
  const period = typicalPeriod(known, prior);
  return Math.round(Math.min(period, Math.sqrt(period * DAY)));
}

function dueTime(checkedAt: number, interval: number, bounds: Bounds): number {
  return checkedAt + Math.min(bounds.maxInterval, Math.max(bounds.minInterval, interval));
}

/** The plan of a page that has been fetched for the first time. */
export function firstPlan(
  now: number,
  modifiedAt: number | undefined,
  bounds: Bounds,
  prior: Prior = DEFAULT_PRIOR,
): Plan {
  const interval = intervalOf(knownOf({ checkedAt: now, modifiedAt }), prior);
  const plan = { checkedAt: now, interval, dueAt: dueTime(now, interval, bounds) };
  return modifiedAt === undefined ? plan : { ...plan, modifiedAt };
}

/** The plan after a visit that found the page changed or unchanged. */
export function nextPlan(
  plan: Plan,
  changed: boolean,
  now: number,
  prior: Prior,
  bounds: Bounds,
): Plan {
  const elapsed = elapsedSince(plan, now);
  const known = afterVisit(knownOf(plan), prior, changed, elapsed);
  const estimate = intervalOf(known, prior);
  // The site's prior moves between visits, and must not overrule what this visit has shown.
  const interval = changed
    ? Math.min(estimate, Math.max(plan.interval, Math.round(elapsed)))
    : Math.max(estimate, plan.interval);
  const dueAt = dueTime(now, interval, bounds);
  return { ...plan, checkedAt: now, interval, dueAt, evidence: encode(known) };
}

export function withBounds(plan: Plan, bounds: Bounds): Plan {
  return { ...plan, dueAt: dueTime(plan.checkedAt, plan.interval, bounds) };
}

/** A site's distribution of rates, learned from a sample of its pages, which may be empty. */
export function priorOf(plans: Iterable<Plan>): Prior {
  return fitPrior(Array.from(plans, knownOf).filter((known) => known !== NO_EVIDENCE));
}

interface Offer<T> {
  readonly page: T;
  readonly gain: number;
  readonly position: number;
}

function worstFirst<T>(a: Offer<T>, b: Offer<T>): number {
  return a.gain - b.gain || b.position - a.position;
}

/**
 * The `budget` pages whose fetch buys the most freshness, best first; equals keep their order.
 * `announced` means that a sitemap says that the page has changed since it was checked.
 */
export function bestBuys<T extends { plan: Plan; prior: Prior; announced?: boolean }>(
  pages: Iterable<T>,
  budget: number,
  now: number,
): T[] {
  const best = new TinyQueue<Offer<T>>([], worstFirst);
  let position = 0;
  for (const page of pages) {
    const { plan, prior, announced = false } = page;
    const gain = worthOfFetch(knownOf(plan), prior, elapsedSince(plan, now), announced);
    if (best.length >= budget && gain <= (best.peek()?.gain ?? Infinity)) continue;
    best.push({ page, gain, position: position++ });
    if (best.length > budget) best.pop();
  }
  return best.data.toSorted((a, b) => worstFirst(b, a)).map(({ page }) => page);
}
