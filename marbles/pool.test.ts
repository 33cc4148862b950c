import { fetchPage } from 'rxcrawl';
import { delay, pipe } from 'rxjs';
import { test } from 'vitest';
import { names, timeline } from './timeline.js';

test('a free slot is taken at once', () => {
  timeline(
    `
    events  -a-b-d(c|)
    b       -^-!
    c       -^----!
    d       ---^-!
    `,
    {
      pages: {
        a: { links: ['b', 'c', 'd'], latency: 1 },
        b: { latency: 2 },
        c: { latency: 5 },
        d: { latency: 2 },
      },
      concurrency: 2,
    },
  );
});

test('a busy host leaves the pool to the others', () => {
  timeline(
    `
    events          --xa--(b|)
    a               ^--!
    b               ---^--!
    //other.test/x  ^-!
    `,
    {
      seeds: ['a', 'b', '//other.test/x'],
      pages: { a: { latency: 3 }, b: { latency: 3 }, '//other.test/x': { latency: 2 } },
      concurrency: 2,
      hostConcurrency: 1,
    },
  );
});

test('a slot is held until the pipeline completes', () => {
  timeline(
    `
    events  ---a--(b|)
    a       ^!
    b       ---^!
    `,
    {
      seeds: ['a', 'b'],
      pages: { a: { latency: 1 }, b: { latency: 1 } },
      pipeline: pipe(fetchPage(), delay(2)),
      concurrency: 1,
    },
  );
});

test('by default a host gets four requests at once', () => {
  timeline(
    `
    p3  ^-!
    p4  --^-!
    `,
    {
      seeds: names(5),
      pages: () => ({ latency: 2 }),
      robots: false,
    },
  );
});
