import { expect, test } from 'vitest';
import { timeline } from './timeline.js';

test('depth 0 is the seeds alone', () => {
  timeline(
    `
    events  -(aB|)
    b       never
    `,
    {
      pages: { a: { links: ['b'], latency: 1 } },
      depth: 0,
      legend: { B: 'b skipped depth' },
    },
  );
});

test('a shorter path that turns up late frees the links beyond, with no refetch', () => {
  const { eventOf } = timeline(
    `
    events  -afgx-s(y|)
    s       -^----!
    x       ---^!
    y       ------^!
    `,
    {
      pages: {
        a: { links: ['s', 'f'], latency: 1 },
        s: { links: ['x'], latency: 5 },
        f: { links: ['g'], latency: 1 },
        g: { links: ['x'], latency: 1 },
        x: { links: ['y'], latency: 1 },
        y: { latency: 1 },
      },
      depth: 3,
    },
  );
  expect(eventOf('y')?.depth).toBe(3);
});

test('a shorter path counts while the page is in flight', () => {
  const { eventOf } = timeline(
    `
    events  -afg-s-x(y|)
    x       ---^---!
    `,
    {
      pages: {
        a: { links: ['s', 'f'], latency: 1 },
        s: { links: ['x'], latency: 4 },
        f: { links: ['g'], latency: 1 },
        g: { links: ['x'], latency: 1 },
        x: { links: ['y'], latency: 4 },
        y: { latency: 1 },
      },
      depth: 3,
    },
  );
  expect(eventOf('x')?.depth).toBe(2);
});

test('a slow redirect adds no depth to a page that was reached another way', () => {
  timeline(
    `
    events  -abx--R(y|)
    x       --^!
    y       ------^!
    `,
    {
      pages: {
        a: { links: ['r', 'b'], latency: 1 },
        r: { redirect: 'x', latency: 5 },
        b: { links: ['x'], latency: 1 },
        x: { links: ['y'], latency: 1 },
        y: { latency: 1 },
      },
      depth: 2,
      legend: { R: 'r 302' },
    },
  );
});

test('a slow page does not hold up the next level', () => {
  timeline(
    `
    events  -abcd---(s|)
    s       -^------!
    d       ---^!
    `,
    {
      pages: {
        a: { links: ['s', 'b'], latency: 1 },
        s: { latency: 7 },
        b: { links: ['c'], latency: 1 },
        c: { links: ['d'], latency: 1 },
        d: { latency: 1 },
      },
      depth: 3,
    },
  );
});

test('a skip for depth is told at the end, when no link can undo it', () => {
  timeline(
    `
    events  -ab--(sC|)
    c       never
    `,
    {
      pages: {
        a: { links: ['b', 's'], latency: 1 },
        b: { links: ['c'], latency: 1 },
        s: { latency: 4 },
      },
      depth: 1,
      legend: { C: 'c skipped depth' },
    },
  );
});
