import { fakeWeb } from 'rxcrawl/testing';
import { fetchPage } from 'rxcrawl';
import { delay, pipe } from 'rxjs';
import { expect, test } from 'vitest';
import { timeline, url } from './timeline.js';

test('the delay lies between the starts of requests, that for robots.txt too', () => {
  timeline(
    `
    events      ----a--b--(c|)
    robots.txt  (^!)
    a           ---^!
    b           ------^!
    c           ---------^!
    `,
    {
      pages: { a: { links: ['b', 'c'], latency: 1 }, b: { latency: 1 }, c: { latency: 1 } },
      delay: 3,
    },
  );
});

test('each host has its own clock, and one that waits holds no slot', () => {
  timeline(
    `
    events          -ax---(b|)
    a               ^!
    //other.test/x  -^!
    b               -----^!
    `,
    {
      seeds: ['a', 'b', '//other.test/x'],
      pages: () => ({ latency: 1 }),
      delay: 5,
      concurrency: 1,
      robots: false,
    },
  );
});

test('Crawl-delay holds when it is the longer', () => {
  timeline(
    `
    a  2s ^!
    b  4s ^!
    `,
    {
      seeds: ['a', 'b'],
      pages: {
        'robots.txt': { body: 'User-agent: *\nCrawl-delay: 2' },
        a: { latency: 1 },
        b: { latency: 1 },
      },
      delay: 10,
    },
  );
});

test('the delay holds when the pipeline waits before it fetches', () => {
  timeline(
    `
    a  --^!
    b  -------^!
    `,
    {
      seeds: ['a', 'b'],
      pages: () => ({ latency: 1 }),
      pipeline: pipe(delay(2), fetchPage()),
      delay: 3,
      robots: false,
    },
  );
});

test('under a Crawl-delay, the adapter is told not to resend on its own', () => {
  const web = fakeWeb({ [url('robots.txt')]: { body: 'User-agent: *\nCrawl-delay: 2' } });
  const paced: unknown[] = [];
  timeline('events  2s (A|)', {
    pages: {},
    http: (request) => {
      paced.push(request.paced);
      return web(request);
    },
    legend: { A: 'a 404' },
  });
  expect(paced.at(-1)).toBe(true);
});
