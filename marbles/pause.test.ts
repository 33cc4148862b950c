import { test } from 'vitest';
import { timeline } from './timeline.js';

test('a pause lets requests finish and starts none', () => {
  timeline(
    `
    paused  -t---f
    events  --a---(b|)
    a       ^-!
    b       -----^!
    `,
    {
      pages: { a: { links: ['b'], latency: 2 }, b: { latency: 1 } },
    },
  );
});

test('a crawl can begin paused', () => {
  timeline(
    `
    paused      t--f
    events      ----(a|)
    robots.txt  ---(^!)
    a           ---^!
    `,
    {
      pages: { a: { latency: 1 } },
    },
  );
});
