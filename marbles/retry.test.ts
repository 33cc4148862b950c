import { fetchPage } from 'rxcrawl';
import { map, pipe, retry, startWith, timeout } from 'rxjs';
import { expect, test } from 'vitest';
import { timeline } from './timeline.js';

test('the wait is 500 ms and doubles', () => {
  timeline(
    `
    events  1500ms ---(a|)
    a       ^!
    a       500ms -^!
    a       1500ms --^!
    `,
    {
      pages: { a: [{ error: 'reset', latency: 1 }, { status: 500, latency: 1 }, { latency: 1 }] },
    },
  );
});

test('after the last retry, its outcome is the event', () => {
  timeline(
    `
    events  500ms --(A|)
    a       ^!
    a       500ms -^!
    `,
    {
      pages: { a: { error: 'reset', latency: 1 } },
      retries: 1,
      legend: { A: 'a failed reset' },
    },
  );
});

test('a URL that waits holds no slot', () => {
  timeline(
    `
    events  --b 499ms (a|)
    a       ^!
    b       -^!
    a       500ms -^!
    `,
    {
      seeds: ['a', 'b'],
      pages: { a: [{ status: 500, latency: 1 }, { latency: 1 }], b: { latency: 1 } },
      concurrency: 1,
    },
  );
});

test('what will not pass is not retried', () => {
  timeline(
    `
    events  -A(B|)
    a       ^!
    b       ^-!
    `,
    {
      seeds: ['a', 'b'],
      pages: { a: { status: 404, latency: 1 }, b: { error: 'tls', latency: 2 } },
      legend: { A: 'a 404', B: 'b failed tls' },
    },
  );
});

test('no value is lost with an attempt that is retried', () => {
  const { eventOf } = timeline(
    `
    a  ^!
    a  500ms -^!
    `,
    {
      pages: { a: [{ status: 500, latency: 1 }, { latency: 1 }] },
      pipeline: pipe(
        fetchPage(),
        map((page) => page.status),
        startWith('begun'),
      ),
    },
  );
  expect(eventOf('a')?.results).toEqual(['begun', 'begun', 200]);
});

test("a pipeline's own timeout and retry make no further request", () => {
  timeline(
    `
    events  -----(a|)
    a       ^----!
    `,
    {
      pages: { a: { latency: 5 } },
      pipeline: pipe(fetchPage(), timeout(2), retry()),
    },
  );
});
