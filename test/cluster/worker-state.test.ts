import { crawl, memoryFrontier, type Frontier } from 'rxcrawl';
import { fakeWeb } from 'rxcrawl/testing';
import { EMPTY } from 'rxjs';
import { expect, test } from 'vitest';
import { WorkerState } from '../../src/cluster/worker/worker-state.js';
import type { Rules } from '../../src/frontier/rules/rules.js';

function defaultRules(): Rules {
  let given: Rules | undefined;
  const memory = memoryFrontier();
  const frontier: Frontier = { ...memory, open: (rules) => memory.open((given = rules)) };
  EMPTY.pipe(crawl(undefined, { frontier, http: fakeWeb({}) }))
    .subscribe()
    .unsubscribe();
  return given!;
}

test('a worker that drops its outcomes leaves robots.txt to be read again, even if its lease was over', () => {
  const state = new WorkerState(defaultRules(), () => {});
  const origin = 'https://a.test';
  state.accept({ origin, trustedUntil: Infinity, end() {} });
  const lease = state.hostLeases.get(origin)!;
  const health = JSON.stringify({ robots: {}, validUntil: 0, strikes: 0 });
  const { token } = lease;
  lease.begin(
    { token, health, survey: true, pace: null, pages: [], age: null, sinceLoss: null },
    0,
  );
  lease.stop();
  expect(state.collect().reports).toMatchObject([{ isSurveyed: true }]);
  state.abandon();
  expect(state.collect().reports).toMatchObject([{ isSurveyed: false, isOver: true }]);
});
