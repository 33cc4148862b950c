import { test } from 'vitest';
import { timeline } from './timeline.js';

test('unsubscribing aborts every request in flight and starts no more', () => {
  timeline(
    `
    subscription  ^---!
    events        -a
    b             -^--!
    c             -^--!
    d             never
    `,
    {
      pages: { a: { links: ['b', 'c', 'd'], latency: 1 }, b: { latency: 9 }, c: { latency: 9 } },
      concurrency: 2,
    },
  );
});

test('it cancels a retry that is waiting', () => {
  timeline(
    `
    subscription  ^---!
    events        -
    a             ^!
    `,
    {
      pages: { a: { status: 500, latency: 1 } },
    },
  );
});

test('it aborts the request for robots.txt', () => {
  timeline(
    `
    subscription  ^-!
    events        -
    robots.txt    ^-!
    a             never
    `,
    {
      pages: { 'robots.txt': { latency: 9 } },
    },
  );
});
