import {
  asyncScheduler,
  filter,
  interval,
  mergeMap,
  take,
  type SchedulerAction,
  type SchedulerLike,
} from 'rxjs';
import { expect, test } from 'vitest';
import { names, timeline, url } from './timeline.js';
import { watchedFrontier } from './watched-frontier.js';

// Each is a way in which the obvious RxJS crawler goes wrong.

test('distinct after expand would send every repeat round again', () => {
  const { frontier, offered } = watchedFrontier();
  timeline(
    `
    events  -abc(d|)
    a       ^!
    b       -^!
    `,
    {
      pages: (name) => ({ links: name === 'a' ? ['b', 'c', 'd'] : ['a', 'b'], latency: 1 }),
      frontier,
      concurrency: 1,
      robots: false,
    },
  );
  // A known URL passes once more, at its new depth: b is at 1 from a, and at 2 from itself.
  expect(offered).toEqual([['b', 'c', 'd'], ['a', 'b'], [], []].map((links) => links.map(url)));
});

test('depth fixed at first sight would lose the children of x', () => {
  timeline(
    `
    x  --^!
    y  -----^!
    `,
    {
      seeds: ['a', 's'],
      pages: {
        a: { links: ['b'], latency: 1 },
        b: { links: ['x'], latency: 1 },
        s: { links: ['x'], latency: 5 },
        x: { links: ['y'], latency: 1 },
        y: { latency: 1 },
      },
      depth: 2,
    },
  );
});

test('synchronous inners would overflow the stack', () => {
  const { labels } = timeline(
    `
    p0  never
    `,
    {
      seeds: names(3000),
      pages: {},
      pipeline: filter(() => false),
    },
  );
  expect(labels).toEqual(names(3000).map((name) => `${name} skipped filtered`));
});

test("expand's scheduler would break the pool and lose values", () => {
  const { labels, starts } = timeline(
    `
    p29  9ms ^!
    `,
    {
      seeds: names(30),
      pages: () => ({ latency: 1 }),
      concurrency: 3,
      robots: false,
    },
  );
  expect(starts).toEqual(names(30).map((_, index) => Math.floor(index / 3)));
  expect(labels).toEqual(names(30));
});

test("a backlog in expand's buffer would be unbounded", () => {
  const { frontier, waiting } = watchedFrontier();
  timeline('p29  14ms ^!', {
    seeds: names(30),
    pages: () => ({ latency: 1 }),
    frontier,
    concurrency: 2,
    robots: false,
  });
  expect(Math.max(...waiting)).toBe(1);
});

test('groupBy(host) into a limited mergeMap would lose the extra hosts', () => {
  timeline(
    `
    events  -ab(c|)
    `,
    {
      seeds: ['//a.test/a', '//b.test/b', '//c.test/c'],
      pages: () => ({ latency: 1 }),
      concurrency: 1,
      robots: false,
    },
  );
});

test('timeout(ms) between values would let a drip pass', () => {
  timeline(
    `
    events  -----(A|)
    `,
    {
      pages: {},
      pipeline: mergeMap(() => interval(2).pipe(take(50))),
      deadline: 5,
      legend: { A: 'a failed pipeline' },
    },
  );
});

test('a timer past 24.8 days would fire at once', () => {
  const waits: number[] = [];
  const scheduler: SchedulerLike = {
    now: () => asyncScheduler.now(),
    schedule<T>(work: (this: SchedulerAction<T>, state?: T) => void, wait = 0, state?: T) {
      waits.push(wait);
      return asyncScheduler.schedule(work, wait, state);
    },
  };
  timeline(
    `
    events  -a 43200m (b|)
    b       43200m -^!
    `,
    {
      seeds: ['a', 'b'],
      pages: () => ({ latency: 1 }),
      delay: 30 * 86_400_000 + 1,
      maxTime: 40 * 86_400_000,
      robots: false,
      scheduler,
    },
  );
  expect(Math.max(...waits)).toBeLessThan(2 ** 31);
});
