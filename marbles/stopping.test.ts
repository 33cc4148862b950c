import { test } from 'vitest';
import { timeline } from './timeline.js';

test('maxTime aborts what is in flight and completes', () => {
  timeline(
    `
    events  -a--|
    b       -^--!
    `,
    {
      pages: { a: { links: ['b'], latency: 1 }, b: { latency: 9 } },
      maxTime: 4,
    },
  );
});

test('so does until', () => {
  timeline(
    `
    until   ----x
    events  -a--|
    b       -^--!
    `,
    {
      pages: { a: { links: ['b'], latency: 1 }, b: { latency: 9 } },
    },
  );
});

test('until ends a paused crawl too', () => {
  timeline(
    `
    paused  --t
    until   ----x
    events  -a--|
    b       -^--!
    `,
    {
      pages: { a: { links: ['b'], latency: 1 }, b: { latency: 9 } },
    },
  );
});

test('a maxTime that is not reached does not keep the crawl open', () => {
  timeline(
    `
    events  -a--------(b|)
    `,
    {
      pages: { a: { links: ['b'], latency: 1 }, b: { latency: 9 } },
      maxTime: 1000,
    },
  );
});

test('a redirect whose target was aborted still gets its event', () => {
  timeline(
    `
    until   ----x
    events  ----(A|)
    b       -^--!
    `,
    {
      pages: { a: { redirect: 'b', latency: 1 }, b: { latency: 9 } },
      legend: { A: 'a 302' },
    },
  );
});
