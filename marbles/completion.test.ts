import { test } from 'vitest';
import { timeline } from './timeline.js';

test('with no seeds the crawl completes at once', () => {
  timeline(
    `
    seeds   |
    events  |
    `,
    {
      pages: {},
    },
  );
});

test('it stays open for as long as the seeds do', () => {
  timeline(
    `
    seeds   a----|
    events  -a---|
    `,
    {
      pages: { a: { latency: 1 } },
    },
  );
});

test('a late seed wakes an idle crawl, and a known one is not fetched again', () => {
  timeline(
    `
    seeds   a---b-a|
    events  -a---b-|
    a       ^!
    b       ----^!
    `,
    {
      pages: { a: { latency: 1 }, b: { latency: 1 } },
    },
  );
});

test('a late seed starts while others are in flight', () => {
  timeline(
    `
    seeds   a-(b|)
    events  ---b-(a|)
    b       --^!
    `,
    {
      pages: { a: { latency: 5 }, b: { latency: 1 } },
    },
  );
});

test('an error of the seeds ends the crawl', () => {
  timeline(
    `
    seeds   a-#
    events  --#
    a       ^-!
    `,
    {
      pages: { a: { latency: 5 } },
    },
  );
});
