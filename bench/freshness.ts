// Simulates two years of daily `recrawl --max-pages` on 10,000 pages that change at random, with one
// fetch a page a week, and prints the share of the second year for which a copy was up to date.
// The scheduler sees only "changed" or "unchanged". Usage: tsx bench/freshness.ts [SEED]
import { firstPlan } from '../src/recrawl/calendar/plan.js';
import { bestBuys, nextPlan, priorOf } from '../src/recrawl/learning.js';
import { seededRandom } from '../test/support/random.js';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
const PAGES = 10_000;
const FETCHES_A_DAY = PAGES / 7;
const PRIOR_SAMPLE = 1000;
const BOUNDS = { minInterval: HOUR, maxInterval: 90 * DAY };
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
const TARGET = 0.51;
const seed = process.argv[2] ?? '1';

/** One day's run. `visit` fetches a page and says whether it had changed. */
type Round = (now: number, budget: number, visit: (id: number) => boolean) => void;

function recrawl(all: boolean): Round {
  const pages = Array.from({ length: PAGES }, (_, id) => ({
    id,
    plan: firstPlan(0, undefined, BOUNDS),
  }));
  let prior = priorOf([]);
  return (now, budget, visit) => {
    // Once a week is enough for a site that stays the same, and keeps the simulation quick.
    if (now % (7 * DAY) === 0)
      prior = priorOf(pages.slice(0, PRIOR_SAMPLE).map(({ plan }) => plan));
    const offered = pages
      .filter(({ plan }) => all || plan.dueAt <= now)
      .map(({ id, plan }) => ({ id, plan, prior }));
    for (const { id, plan } of bestBuys(offered, budget, now)) {
      pages[id] = { id, plan: nextPlan(plan, visit(id), now, prior, BOUNDS) };
    }
  };
}

function uniform(): Round {
  let next = 0;
  return (_now, budget, visit) => {
    for (let i = 0; i < budget; i++) visit(next++ % PAGES);
  };
}

/** Is told the true rates, and takes the pages that have had the most changes to expect. */
function proportional(periods: readonly number[]): Round {
  const pages = periods.map((period, id) => ({ id, period, at: 0 }));
  return (now, budget, visit) => {
    pages.sort((a, b) => (now - b.at) / b.period - (now - a.at) / a.period);
    for (const page of pages.slice(0, budget)) {
      visit(page.id);
      page.at = now;
    }
  };
}

function freshness(periods: readonly number[], round: Round): number {
  const random = seededRandom(`${seed} changes`);
  // Changes have no memory, so only the first one after each fetch needs to be drawn.
  const wait = (id: number): number => -Math.log(1 - random()) * periods[id]!;
  const staleAt = periods.map((_, id) => wait(id));
  let fetches = 0;
  let freshTime = 0;
  for (let day = 1; day < 730; day++) {
    const now = day * DAY;
    const allowed = Math.floor(day * FETCHES_A_DAY);
    round(now, allowed - Math.floor((day - 1) * FETCHES_A_DAY), (id) => {
      if (++fetches > allowed) throw new Error('The budget was exceeded');
      const changed = staleAt[id]! <= now;
      if (changed) staleAt[id] = now + wait(id);
      return changed;
    });
    if (now < YEAR) continue;
    for (const at of staleAt) freshTime += Math.min(DAY, Math.max(0, at - now));
  }
  return freshTime / (PAGES * YEAR);
}

/** `periodAt` is the distribution's quantile function. */
function simulate(name: string, periodAt: (share: number) => number) {
  // Steps of the golden ratio cover it evenly in any stretch of pages, so no seed draws an easy site.
  const periods = Array.from({ length: PAGES }, (_, id) => periodAt((id * GOLDEN_RATIO) % 1));
  const figures = {
    recrawl: freshness(periods, recrawl(false)),
    'recrawl --all': freshness(periods, recrawl(true)),
    uniform: freshness(periods, uniform()),
    proportional: freshness(periods, proportional(periods)),
  };
  console.log(name);
  for (const [policy, figure] of Object.entries(figures)) {
    console.log(`  ${policy.padEnd(15)}${figure.toFixed(3)}`);
  }
  return { worst: Math.min(figures.recrawl, figures['recrawl --all']), uniform: figures.uniform };
}

function logUniform(from: number, to: number, share: number): number {
  return from * (to / from) ** share;
}

const spread = simulate('log-uniform: a change every hour to every year', (share) =>
  logUniform(HOUR, YEAR, share),
);
const peaked = simulate(
  'two-peaked: half every 2 to 18 hours, half every 20 to 180 days',
  (share) =>
    share < 0.5
      ? logUniform(2 * HOUR, 18 * HOUR, 2 * share)
      : logUniform(20 * DAY, 180 * DAY, 2 * share - 1),
);
const misses = [
  ...(spread.worst >= TARGET ? [] : [`log-uniform: below ${TARGET}`]),
  ...(peaked.worst > peaked.uniform ? [] : ['two-peaked: no better than uniform']),
];
console.log([...misses, `${misses.length} targets missed`].join('\n'));
process.exitCode = misses.length > 0 ? 1 : 0;
