import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { firstPlan, withBounds, type Plan } from '../../src/recrawl/calendar/plan.js';
import { bestBuys, nextPlan, priorOf } from '../../src/recrawl/learning.js';

const SECOND = 1000;
const HOUR = 3600 * SECOND;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
const T0 = Date.UTC(2025, 0, 1);
const bounds = { minInterval: HOUR, maxInterval: 90 * DAY };
const prior = priorOf([]);

const aged = (age?: number) => firstPlan(T0, age === undefined ? undefined : T0 - age, bounds);

/** Visits at a fixed gap or, with none, whenever the page is due. */
function visit(
  plan: Plan,
  times: number,
  changed: boolean,
  gap?: number,
  site = prior,
  within = bounds,
) {
  for (let i = 0; i < times; i++) {
    plan = nextPlan(
      plan,
      changed,
      gap === undefined ? plan.dueAt : plan.checkedAt + gap,
      site,
      within,
    );
  }
  return plan;
}

/** A page that changes every `period`, watched four times as often until T0. */
function learned(period: number) {
  let plan = firstPlan(T0 - 30 * period, undefined, bounds);
  for (let i = 1; i <= 120; i++) {
    plan = nextPlan(plan, i % 4 === 2, plan.checkedAt + period / 4, prior, bounds);
  }
  return plan;
}

const quietSite = priorOf(Array(1000).fill(visit(aged(), 10, false, 60 * DAY)));
const busySite = priorOf(Array(1000).fill(visit(aged(), 10, true, HOUR)));

describe('firstPlan', () => {
  it.each([undefined, 0, 2 * SECOND, -YEAR, NaN])('waits about a day at an age of %s', (age) => {
    expect(aged(age).interval / DAY).toBeCloseTo(1, 0);
  });

  it('waits weeks for an old post, and hours for a page edited an hour ago', () => {
    expect(aged(5 * YEAR).interval).toBeGreaterThan(14 * DAY);
    expect(aged(HOUR).interval).toBeLessThan(12 * HOUR);
  });

  it("takes after the site's other pages", () => {
    expect(firstPlan(T0, undefined, bounds, quietSite).interval).toBeGreaterThan(14 * DAY);
    expect(firstPlan(T0, undefined, bounds, busySite).interval).toBeLessThan(HOUR);
  });
});

describe('nextPlan', () => {
  it('allows for changes missed between visits', () => {
    // Nine visits in ten find a change when there are 2.3 changes between visits.
    let plan = aged();
    for (let i = 0; i < 100; i++) plan = visit(plan, 1, i % 10 !== 5, 10 * HOUR);
    expect(plan.interval / HOUR).toBeGreaterThan(3);
    expect(plan.interval / HOUR).toBeLessThan(6);
  });

  it('follows a page that wakes up and calms down again', () => {
    const quiet = visit(aged(), 40, false);
    expect(quiet.dueAt - quiet.checkedAt).toBeGreaterThan(60 * DAY);
    const awake = visit(quiet, 8, true);
    expect(awake.interval).toBeLessThan(HOUR);
    expect(visit(awake, 12, false).interval).toBeGreaterThan(14 * DAY);
  });

  it('comes down to bounds of seconds', () => {
    const tight = { minInterval: SECOND, maxInterval: 10 * SECOND };
    const plan = visit(withBounds(aged(), tight), 6, true, undefined, prior, tight);
    expect(plan.dueAt - plan.checkedAt).toBeLessThan(3 * SECOND);
  });

  it('tells changing from quiet pages within seconds, whatever their dates and site', () => {
    const age = fc.constantFrom(undefined, 0, SECOND, 60 * SECOND, HOUR, DAY, YEAR, 20 * YEAR);
    const site = fc.constantFrom(prior, quietSite, busySite);
    const gap = fc.integer({ min: 0, max: 10 * SECOND });
    fc.assert(
      fc.property(age, age, site, gap, fc.integer({ min: 2, max: 6 }), (a, b, rates, ms, times) => {
        const changing = visit(aged(a), times, true, ms, rates);
        const quiet = visit(aged(b), times, false, ms, rates);
        expect(changing.interval).toBeLessThan(quiet.interval);
        expect(changing.dueAt).toBeLessThan(quiet.dueAt);
        expect(quiet.interval).toBeGreaterThanOrEqual(aged(b).interval);
      }),
      { numRuns: 1000 },
    );
  });

  it('stays whole, small and within bounds after any history, with a clock that jumps', () => {
    const gap = fc.constantFrom(-DAY, 0, 1, SECOND, HOUR, YEAR, 100 * YEAR);
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.boolean(), gap), { minLength: 1 }), (history) => {
        const plan = history.reduce(
          (last, [changed, ms]) => visit(last, 1, changed, ms),
          aged(DAY),
        );
        expect(Number.isSafeInteger(plan.interval)).toBe(true);
        expect(plan.dueAt - plan.checkedAt).toBeGreaterThanOrEqual(HOUR);
        expect(plan.dueAt - plan.checkedAt).toBeLessThanOrEqual(90 * DAY);
        expect(plan.evidence?.length).toBeLessThan(100);
        expect(plan.modifiedAt).toBe(T0 - DAY);
      }),
    );
  });

  it('starts afresh from evidence of another version', () => {
    const { evidence } = visit(aged(), 5, true);
    const foreign = { ...aged(), evidence: evidence?.with(0, 99) };
    expect(visit(foreign, 1, false)).toEqual(visit(aged(), 1, false));
  });
});

it('withBounds moves only the due time, and can be undone', () => {
  const plan = aged();
  const hurried = withBounds(plan, { minInterval: SECOND, maxInterval: HOUR });
  expect(hurried).toEqual({ ...plan, dueAt: T0 + HOUR });
  expect(withBounds(hurried, bounds)).toEqual(plan);
});

describe('bestBuys', () => {
  const hourly = { plan: learned(HOUR), prior };
  const weekly = { plan: learned(7 * DAY), prior };
  const yearly = { plan: learned(YEAR), prior };
  const now = T0 + 7 * DAY;

  it('prefers a page that has probably changed and will then stay fresh', () => {
    const [first] = bestBuys([hourly, yearly, weekly], 1, now);
    expect(first).toBe(weekly);
  });

  it('puts first a slow page whose change is announced', () => {
    const announced = { ...yearly, announced: true };
    expect(bestBuys([weekly, yearly, announced], 2, now)).toEqual([announced, weekly]);
  });

  it('looks again soon at a page whose rate is in doubt', () => {
    const unsure = {
      plan: visit(firstPlan(T0 - 90 * DAY, undefined, bounds), 9, true, 10 * DAY),
      prior,
    };
    expect(bestBuys([{ plan: learned(2 * DAY), prior }, unsure], 1, T0 + 6 * HOUR)).toEqual([
      unsure,
    ]);
  });

  it('gives the head of the full ranking for any budget, equals in their order', () => {
    fc.assert(
      fc.property(
        fc.array(fc.constantFrom(hourly, weekly, yearly)),
        fc.nat(12),
        (kinds, budget) => {
          const pages = kinds.map((kind, id) => ({ ...kind, id }));
          const ranking = bestBuys([hourly, weekly, yearly], Infinity, now).flatMap(({ plan }) =>
            pages.filter((page) => page.plan === plan),
          );
          expect(ranking).toHaveLength(pages.length);
          expect(bestBuys(pages.values(), budget, now)).toEqual(ranking.slice(0, budget));
        },
      ),
    );
  });
});
