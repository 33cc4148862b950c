import { test } from 'vitest';
import { timeline } from './timeline.js';

test('a cycle ends, each page fetched once', () => {
  timeline(
    `
    events  -a(b|)
    a       ^!
    b       -^!
    `,
    {
      pages: { a: { links: ['a', 'b'], latency: 1 }, b: { links: ['a', 'b'], latency: 1 } },
    },
  );
});

test('a link to a page in flight starts no second request', () => {
  timeline(
    `
    events  -ab--(c|)
    c       -^---!
    `,
    {
      pages: {
        a: { links: ['b', 'c'], latency: 1 },
        b: { links: ['c'], latency: 1 },
        c: { latency: 4 },
      },
    },
  );
});

test('fragments, spellings and repeated seeds are one URL', () => {
  timeline(
    `
    events  -a(b|)
    a       ^!
    b       -^!
    %62     never
    `,
    {
      seeds: ['a', 'a#top'],
      pages: { a: { links: ['b', 'b#x', './b', '%62'], latency: 1 }, b: { latency: 1 } },
    },
  );
});
