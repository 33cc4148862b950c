import { extractLinks, fetchPage, type Task } from 'rxcrawl';
import { NEVER, catchError, concatWith, map, mergeMap, of, pipe, tap } from 'rxjs';
import { expect, test } from 'vitest';
import { timeline, url } from './timeline.js';

test('a throw fails that URL alone, and keeps its links', () => {
  const { eventOf } = timeline(
    `
    events  -A(b|)
    a       ^!
    `,
    {
      pages: { a: { links: ['b'], latency: 1 }, b: { latency: 1 } },
      pipeline: pipe(
        fetchPage(),
        extractLinks(),
        tap((page) => {
          if (page.depth === 0) throw new Error('no price');
        }),
      ),
      legend: { A: 'a failed pipeline' },
    },
  );
  expect(eventOf('a')).toMatchObject({ error: { message: 'no price' } });
});

test('a hang meets the deadline, and keeps its values', () => {
  const { eventOf } = timeline(
    `
    events  -----(A|)
    a       ^!
    `,
    {
      pages: { a: { latency: 1 } },
      pipeline: pipe(
        fetchPage(),
        map(() => 1),
        concatWith(NEVER),
      ),
      deadline: 5,
      legend: { A: 'a failed pipeline' },
    },
  );
  expect(eventOf('a')?.results).toEqual([1]);
});

test('a hang before the fetch is not held against the host', () => {
  timeline(
    `
    events  -----Ab(c|)
    b       -----^!
    c       ------^!
    `,
    {
      seeds: ['a', 'b', 'c'],
      pages: { b: { latency: 1 }, c: { latency: 1 } },
      pipeline: pipe(
        mergeMap((task: Task) => (task.url === url('a') ? NEVER : of(task))),
        fetchPage(),
      ),
      deadline: 5,
      concurrency: 1,
      legend: { A: 'a failed pipeline' },
    },
  );
});

test('a failure that the pipeline catches is still a failure', () => {
  const { eventOf } = timeline(
    `
    events  -(A|)
    `,
    {
      pages: { a: { error: 'tls', latency: 1 } },
      pipeline: pipe(
        fetchPage(),
        catchError(() => of('caught')),
      ),
      legend: { A: 'a failed tls' },
    },
  );
  expect(eventOf('a')?.results).toEqual(['caught']);
});

test('a task cannot be sent to another URL', () => {
  timeline(
    `
    events          (A|)
    //other.test/x  never
    `,
    {
      pages: {},
      pipeline: pipe(
        map((task: Task) => ({ ...task, url: url('//other.test/x') })),
        fetchPage(),
      ),
      legend: { A: 'a failed pipeline' },
    },
  );
});

test('the timeout is for the whole response', () => {
  timeline(
    `
    events  -----(A|)
    a       ^----!
    `,
    {
      pages: { a: { latency: Infinity } },
      timeout: 5,
      retries: 0,
      legend: { A: 'a failed timeout' },
    },
  );
});
