import { extractLinks, fetchPage, type Task } from 'rxcrawl';
import { filter, map, pipe } from 'rxjs';
import { expect, test } from 'vitest';
import { timeline, url } from './timeline.js';

const pages = {
  a: { links: ['b'], latency: 1 },
  b: { links: ['c'], latency: 1 },
  c: { latency: 1 },
};
const notB = (named: { url: string }) => named.url !== url('b');

test('before the fetch, a filter skips the URL', () => {
  timeline(
    `
    events  -(aB|)
    b       never
    `,
    {
      pages,
      pipeline: pipe(
        filter((task: Task) => notB(task)),
        fetchPage(),
        extractLinks(),
      ),
      legend: { B: 'b skipped filtered' },
    },
  );
});

test('after the fetch, it keeps the links from being read', () => {
  const { eventOf } = timeline(
    `
    events  -a(b|)
    c       never
    `,
    {
      pages,
      pipeline: pipe(fetchPage(), filter(notB), extractLinks()),
    },
  );
  expect(eventOf('b')).toMatchObject({ result: undefined, results: [] });
});

test('inside extractLinks, it drops the link', () => {
  timeline(
    `
    events  -(a|)
    b       never
    `,
    {
      pages,
      pipeline: pipe(fetchPage(), extractLinks(filter(notB))),
    },
  );
});

test('after extractLinks, it drops the value alone', () => {
  const { events } = timeline(
    `
    events  -ab(c|)
    `,
    {
      pages,
      pipeline: pipe(
        fetchPage(),
        extractLinks(),
        filter(notB),
        map(() => 1),
      ),
    },
  );
  expect(events.map(({ results }) => results)).toEqual([[1], [], [1]]);
});

test('a filter on the status hides neither a redirect nor a 429', () => {
  timeline(
    `
    events  500ms ---(Ab|)
    `,
    {
      pages: { a: { redirect: 'b', latency: 1 }, b: [{ status: 429, latency: 1 }, { latency: 1 }] },
      pipeline: pipe(
        fetchPage(),
        filter((page) => page.status === 200),
      ),
      legend: { A: 'a 302' },
    },
  );
});
