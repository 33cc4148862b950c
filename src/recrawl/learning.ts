import {
  DAY,
  DEFAULT_PRIOR,
  dot,
  encode,
  NO_EVIDENCE,
  normalised,
  PERIODS,
  type Likelihood,
  type Prior,
} from './calendar/rate.js';
import TinyQueue from 'tinyqueue';
import { dueTime, intervalOf, likelihoodOf, type Bounds, type Plan } from './calendar/plan.js';

// How visits sharpen what is known of a page's rate of change, and what another visit is worth.

/** A page's habit is its rate of change. It takes up a new one about once in this time, and at this share of visits besides. */
const HABIT_LIFETIME = 1500 * DAY;
const NEW_HABIT_PER_VISIT = 0.002;

/** The chance of at least one change in `elapsed`, from that chance at twice the period. */
function doubled(chance: number): number {
  return chance * (2 - chance);
}

function newHabitChance(elapsed: number): number {
  return -Math.expm1(-NEW_HABIT_PER_VISIT - elapsed / HABIT_LIFETIME);
}

/**
 * Adds a visit, `elapsed` after the last. "Changed" means once or more, which allows for missed
 * changes. Earlier visits count only as far as the page has kept its habit, so none counts for ever.
 */
function afterVisit(
  known: Likelihood,
  prior: Prior,
  changed: boolean,
  elapsed: number,
): Likelihood {
  const fresh = newHabitChance(elapsed);
  const kept = (1 - fresh) / dot(known, prior);
  return PERIODS.map((period, i) => {
    const seen = changed ? -Math.expm1(-elapsed / period) : Math.exp(-elapsed / period);
    return (kept * known[i]! + fresh) * seen;
  });
}

/** The fresh time, over later visits, that a unit of doubt about a visit's outcome is worth. */
const WORTH_OF_LEARNING = 15 * DAY;

/**
 * The fresh time that a fetch buys, `elapsed` after the last. What it buys at once is the posterior
 * mean of (1 - e^(-λτ))/λ - τe^(-λτ): little for a page that has hardly had time to change, or that
 * will change again at once. A copy that is known to be stale gains all the time to the next change.
 *
 * A fetch also teaches, the more as the likely rates disagree on its outcome. Without that term,
 * hourly and daily pages are visited too seldom ever to be told apart, and waste the budget.
 */
function worthOfFetch(
  known: Likelihood,
  prior: Prior,
  elapsed: number,
  knownStale: boolean,
): number {
  const fresh = newHabitChance(elapsed);
  const kept = (1 - fresh) / dot(known, prior);
  let stale = -Math.expm1(-elapsed / PERIODS[0]!);
  let meanStale = 0;
  let meanSquare = 0;
  let lasting = 0;
  for (let i = 0; i < PERIODS.length; i++) {
    const weight = (kept * known[i]! + fresh) * prior[i]! * stale;
    meanStale += weight;
    meanSquare += weight * stale;
    lasting += weight * PERIODS[i]!;
    stale = doubled(stale);
  }
  const gain = knownStale ? lasting / meanStale : lasting - elapsed * (1 - meanStale);
  return gain + WORTH_OF_LEARNING * (meanSquare - meanStale ** 2);
}

const FITTING_ROUNDS = 10;
/** The default counts as this many pages, and keeps this share however many there are. */
const DEFAULT_PAGES = 5;
const DEFAULT_SHARE = 0.02;

/** The distribution that explains a site's pages best, by expectation-maximisation. */
function fitPrior(pages: readonly Likelihood[]): Prior {
  const weight = DEFAULT_PAGES + DEFAULT_SHARE * pages.length;
  let prior = DEFAULT_PRIOR;
  for (let round = 0; round < FITTING_ROUNDS; round++) {
    const counts = DEFAULT_PRIOR.map((share) => share * weight);
    for (const known of pages) {
      const total = dot(known, prior);
      for (let i = 0; i < counts.length; i++) counts[i]! += (known[i]! * prior[i]!) / total;
    }
    prior = normalised(counts);
  }
  return prior;
}

/** It is at least 1, even if two visits fall in one millisecond or the clock was set back. */
function elapsedSince(plan: Plan, now: number): number {
  return Math.max(1, now - plan.checkedAt);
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
  const known = afterVisit(likelihoodOf(plan), prior, changed, elapsed);
  const estimate = intervalOf(known, prior);
  // The site's prior moves between visits, and must not overrule what this visit has shown.
  const interval = changed
    ? Math.min(estimate, Math.max(plan.interval, Math.round(elapsed)))
    : Math.max(estimate, plan.interval);
  const dueAt = dueTime(now, interval, bounds);
  return { ...plan, checkedAt: now, interval, dueAt, evidence: encode(known) };
}

export const PRIOR_SAMPLE = 1000;

/** A site's distribution of rates, learned from a sample of its pages, which may be empty. */
export function priorOf(plans: Iterable<Plan>): Prior {
  return fitPrior(Array.from(plans, likelihoodOf).filter((known) => known !== NO_EVIDENCE));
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
    const gain = worthOfFetch(likelihoodOf(plan), prior, elapsedSince(plan, now), announced);
    if (best.length >= budget && gain <= (best.peek()?.gain ?? Infinity)) continue;
    best.push({ page, gain, position: position++ });
    if (best.length > budget) best.pop();
  }
  return best.data.toSorted((a, b) => worstFirst(b, a)).map(({ page }) => page);
}
