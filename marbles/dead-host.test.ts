import { expect, test } from 'vitest';
import { names, timeline } from './timeline.js';

test('a host that is down costs three requests, and others go on', () => {
  timeline(
    `
    events      -x 1498ms (AB|)
    robots.txt  (^!)
    robots.txt  500ms (^!)
    robots.txt  1500ms (^!)
    a           never
    b           never
    `,
    {
      seeds: ['a', 'b', '//other.test/x'],
      pages: { 'robots.txt': { error: 'refused' }, '//other.test/x': { latency: 1 } },
      legend: { A: 'a failed refused', B: 'b failed refused' },
    },
  );
});

test('one that dies midway is waited for and then given up on, with every URL accounted for', () => {
  let isUp = true;
  const { web, labels } = timeline(
    `
    a    ^!
    p50  never
    `,
    {
      pages: (name) => {
        if (!isUp) return { error: 'refused', latency: 1 };
        isUp = name !== 'a';
        return isUp ? {} : { links: names(200), latency: 1 };
      },
    },
  );
  expect(labels.sort()).toEqual(
    ['a', ...names(200).map((name) => `${name} failed refused`)].sort(),
  );
  expect(web.requests.length).toBeLessThan(30);
  expect(web.requests.at(-1)?.start).toBeGreaterThan(120_000);
});
