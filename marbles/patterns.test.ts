import { test } from 'vitest';
import { timeline } from './timeline.js';

test('exclude wins over include, and seeds always pass', () => {
  timeline(
    `
    events  -(aCD)(b|)
    c       never
    d       never
    `,
    {
      pages: { a: { links: ['b', 'c', 'd'], latency: 1 }, b: { latency: 5 } },
      include: [/[bc]$/g],
      exclude: [/[ac]$/],
      legend: { C: 'c skipped excluded', D: 'd skipped not-included' },
    },
  );
});

test('links that differ in a stripped parameter are one', () => {
  timeline(
    `
    events  -a(b|)
    b?id=1  -^!
    `,
    {
      pages: {
        a: { links: ['b?utm_a=1&id=1', 'b?id=1&utm_b=2'], latency: 1 },
        'b?id=1': { latency: 1 },
      },
      stripParams: [/utm_.*/],
      legend: { b: 'b?id=1' },
    },
  );
});
