import { test } from 'vitest';
import { timeline } from './timeline.js';

test('a page is fetched as soon as a link to it is known', () => {
  timeline(
    `
    events  --a-c-(b|)
    a       ^-!
    b       --^---!
    c       --^-!
    `,
    {
      pages: { a: { links: ['b', 'c'], latency: 2 }, b: { latency: 4 }, c: { latency: 2 } },
    },
  );
});

test('the order is breadth-first, and within a level the order of discovery', () => {
  timeline(
    `
    events  -abcd(e|)
    a       ^!
    b       -^!
    c       --^!
    d       ---^!
    e       ----^!
    `,
    {
      pages: {
        a: { links: ['b', 'c'], latency: 1 },
        b: { links: ['d'], latency: 1 },
        c: { links: ['e'], latency: 1 },
        d: { latency: 1 },
        e: { latency: 1 },
      },
      concurrency: 1,
    },
  );
});

test('all seeds come before any link, across hosts', () => {
  timeline(
    `
    events          -ax(b|)
    //other.test/x  -^!
    b               --^!
    `,
    {
      seeds: ['a', '//other.test/x'],
      pages: {
        a: { links: ['b'], latency: 1 },
        '//other.test/x': { latency: 1 },
        b: { latency: 1 },
      },
      concurrency: 1,
      robots: false,
    },
  );
});
