import { extractLinks, fetchPage, memoryFrontier, type Task } from 'rxcrawl';
import { filter, pipe } from 'rxjs';
import { test } from 'vitest';
import { timeline, url } from './timeline.js';

test('no request is made beyond the limit, however large the pool', () => {
  timeline(
    `
    events  -ab(c|)
    d       never
    `,
    {
      pages: { a: { links: ['b', 'c', 'd'], latency: 1 }, b: { latency: 1 }, c: { latency: 2 } },
      maxPages: 3,
    },
  );
});

test('a limit of 0 requests nothing', () => {
  timeline(
    `
    events      |
    robots.txt  never
    a           never
    `,
    {
      pages: {},
      maxPages: 0,
    },
  );
});

test('a redirect chain counts once', () => {
  timeline(
    `
    events  ---(ABc|)
    d       never
    `,
    {
      pages: {
        a: { redirect: 'b', latency: 1 },
        b: { redirect: 'c', latency: 1 },
        c: { links: ['d'], latency: 1 },
      },
      maxPages: 1,
      legend: { A: 'a 302', B: 'b 302' },
    },
  );
});

test('a retry keeps its place and takes no other', () => {
  timeline(
    `
    events  500ms --(a|)
    a       ^!
    a       500ms -^!
    b       never
    `,
    {
      seeds: ['a', 'b'],
      pages: { a: [{ status: 500, latency: 1 }, { latency: 1 }] },
      maxPages: 1,
    },
  );
});

test('what a filter or robots.txt stops does not count', () => {
  timeline(
    `
    events  -(aBC)(d|)
    d       -^----!
    e       never
    `,
    {
      pages: {
        'robots.txt': { body: 'User-agent: *\nDisallow: /b' },
        a: { links: ['b', 'c', 'd', 'e'], latency: 1 },
        d: { latency: 5 },
      },
      pipeline: pipe(
        filter((task: Task) => task.url !== url('c')),
        fetchPage(),
        extractLinks(),
      ),
      maxPages: 2,
      legend: { B: 'b skipped robots', C: 'c skipped filtered' },
    },
  );
});

test('a 404 and a failure count', () => {
  timeline(
    `
    events  -aB(C|)
    d       never
    `,
    {
      pages: {
        a: { links: ['b', 'c', 'd'], latency: 1 },
        b: { status: 404, latency: 1 },
        c: { error: 'tls', latency: 2 },
      },
      maxPages: 3,
      legend: { B: 'b 404', C: 'c failed tls' },
    },
  );
});

test('the backlog stays in the frontier, for the next crawl to carry on', () => {
  const pages = { a: { links: ['b'], latency: 1 }, b: { latency: 1 } };
  const frontier = memoryFrontier();
  timeline('events  -(a|)', { pages, frontier, maxPages: 1 });
  timeline(
    `
    events  -(b|)
    a       never
    `,
    {
      pages,
      frontier,
    },
  );
});
