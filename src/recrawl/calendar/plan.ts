// When a page is due again. Times are in ms.

import {
  DAY,
  decode,
  DEFAULT_PRIOR,
  fromAge,
  NO_EVIDENCE,
  typicalPeriod,
  type Likelihood,
  type Prior,
} from './rate.js';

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

export function likelihoodOf({
  evidence,
  modifiedAt,
  checkedAt,
}: Omit<Plan, 'interval' | 'dueAt'>): Likelihood {
  if (evidence) return decode(evidence);
  return modifiedAt === undefined ? NO_EVIDENCE : fromAge(checkedAt - modifiedAt);
}

/**
 * One visit for each change, up to a day. Beyond that the interval grows as the root of the period,
 * which shares visits best among slow pages: a yearly page visited yearly is stale for months.
 */
export function intervalOf(known: Likelihood, prior: Prior): number {
  const period = typicalPeriod(known, prior);
  return Math.round(Math.min(period, Math.sqrt(period * DAY)));
}

export function dueTime(checkedAt: number, interval: number, bounds: Bounds): number {
  return checkedAt + Math.min(bounds.maxInterval, Math.max(bounds.minInterval, interval));
}

/** The plan of a page that has been fetched for the first time. */
export function firstPlan(
  now: number,
  modifiedAt: number | undefined,
  bounds: Bounds,
  prior: Prior = DEFAULT_PRIOR,
): Plan {
  const interval = intervalOf(likelihoodOf({ checkedAt: now, modifiedAt }), prior);
  const plan = { checkedAt: now, interval, dueAt: dueTime(now, interval, bounds) };
  return modifiedAt === undefined ? plan : { ...plan, modifiedAt };
}

export function withBounds(plan: Plan, bounds: Bounds): Plan {
  return { ...plan, dueAt: dueTime(plan.checkedAt, plan.interval, bounds) };
}
