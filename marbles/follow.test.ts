import { fetchPage, follow, type Task } from 'rxcrawl';
import { pipe } from 'rxjs';
import { expect, test } from 'vitest';
import { timeline, url } from './timeline.js';

test('follow queues computed URLs, with their data', () => {
  const { events } = timeline(
    `
    events  -ab(c|)
    a       ^!
    `,
    {
      seeds: [{ url: url('a'), data: 1 }],
      pages: {
        a: { json: { next: 'b' }, latency: 1 },
        b: { json: { next: 'c' }, latency: 1 },
        c: { json: { next: 'a' }, latency: 1 },
      },
      pipeline: pipe(
        fetchPage<Task<number>>(),
        follow((page) => ({ url: JSON.parse(page.text()).next, data: (page.data ?? 0) + 1 })),
      ),
    },
  );
  expect(events.map(({ data, depth }) => [data, depth])).toEqual([
    [1, 0],
    [2, 1],
    [3, 2],
  ]);
});

test('data goes with a redirect', () => {
  const { eventOf } = timeline(
    `
    events  --(Ab|)
    `,
    {
      seeds: [{ url: url('a'), data: 'kept' }],
      pages: { a: { redirect: 'b', latency: 1 }, b: { latency: 1 } },
      legend: { A: 'a 302' },
    },
  );
  expect(eventOf('b')?.data).toBe('kept');
});

test('followed URLs keep to the scope', () => {
  timeline(
    `
    events          -(aX|)
    //other.test/x  never
    `,
    {
      pages: { a: { latency: 1 } },
      pipeline: pipe(
        fetchPage(),
        follow(() => ['//other.test/x', null]),
      ),
      legend: { X: 'x skipped scope' },
    },
  );
});
