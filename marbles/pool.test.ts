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

test('a slot that opens goes to the best URL by then, not to the one that waited', () => {
  timeline(
    `
    seeds  a--s|
    b      -^---!
    s      -----^!
    c      ------^!
    `,
    {
      pages: {
        a: { links: ['b', 'c'], latency: 1 },
        b: { latency: 4 },
        c: { latency: 1 },
        s: { latency: 1 },
      },
      concurrency: 1,
    },
  );
});

test('a URL that waited for a slot stays back if its host has asked for a pause meanwhile', () => {
  timeline(
    `
    a               ^!
    //other.test/x  -^!
    b               1s -^!
    `,
    {
      seeds: ['a', 'b', '//other.test/x'],
      pages: {
        a: { status: 429, headers: { 'Retry-After': '1' }, latency: 1 },
        b: { latency: 1 },
        '//other.test/x': { latency: 1 },
      },
      concurrency: 1,
      retries: 0,
      robots: false,
    },
  );
});
