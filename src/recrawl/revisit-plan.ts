// What revisits teach about a page, and which pages a limited budget is best spent on.
import TinyQueue from 'tinyqueue';
import { dueTime, intervalOf, likelihoodOf, type Bounds, type Plan } from './calendar/plan.js';
import { encode, NO_EVIDENCE, type Prior } from './calendar/rate.js';
import { afterVisit, fitPrior, worthOfFetch } from './learning.js';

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
