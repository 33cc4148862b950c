import {
  extractLinks,
  fetchPage,
  follow,
  memoryFrontier,
  retryPage,
  savePage,
  type Middleware,
  type Progress,
} from 'rxcrawl';
import { fakeStore, type FakePage } from 'rxcrawl/testing';
import { catchError, EMPTY, map, mergeMap, of, pipe, retry, tap, throwError, timer } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { timeline, url } from './timeline.js';

const post = (name: string, json: unknown = {}) => ({ url: url(name), json });
const sent = ({ web }: ReturnType<typeof timeline>) =>
  web.requests.map(({ method, url, body = '' }) =>
    `${method} ${url.split('/').at(-1)} ${body}`.trim(),
  );

function warnings() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message]) => message);
}

describe('a queued POST', () => {
  test('is told from others by its body, and gets a file of its own', () => {
    const store = fakeStore();
    const seeds = [
      post('a', 1),
      post('a', 2),
      post('a', 1),
      { url: url('a'), form: { q: ['x y', 2] } },
      'a',
    ];
    const run = timeline('', {
      seeds,
      pages: { a: {} },
      pipeline: pipe(fetchPage(), savePage()),
      store,
      robots: false,
    });
    expect(sent(run)).toEqual(['POST a 1', 'POST a 2', 'POST a q=x+y&q=2', 'GET a']);
    expect(run.events.map(({ method }) => method)).toEqual(['POST', 'POST', 'POST', undefined]);
    expect(store.files.size).toBe(4);
  });

  test.each<[FakePage, number]>([
    [{ error: 'refused' }, 2],
    [{ status: 429 }, 2],
    [{ status: 503 }, 2],
    [{ error: 'reset' }, 1],
    [{ error: 'timeout' }, 1],
    [{ status: 500 }, 1],
    [{ status: 502 }, 1],
  ])('after %o is sent %i times', (first, times) => {
    expect(
      sent(timeline('', { seeds: [post('a')], pages: { a: [first, {}] }, robots: false })),
    ).toEqual(Array(times).fill('POST a {}'));
  });

  test.each([
    [302, 'GET b'],
    [303, 'GET b'],
    [307, 'POST b {}'],
    [308, 'POST b {}'],
  ])('follows a %i as a browser does', (status, next) => {
    const run = timeline('', {
      seeds: [post('a')],
      pages: { a: { status, redirect: 'b' }, b: {} },
      robots: false,
    });
    expect(sent(run)).toEqual(['POST a {}', next]);
    expect('content-type' in run.web.requests[1].headers).toBe(status >= 307);
  });

  test('is not sent on to where a refresh leads, whatever its method', () => {
    const run = timeline('', {
      seeds: [{ ...post('a'), method: 'DELETE' }],
      pages: { a: { headers: { refresh: '0; url=b' } }, b: {} },
      robots: false,
    });
    expect(new Set(sent(run))).toEqual(new Set(['DELETE a {}', 'GET b']));
  });

  test('that failed is not sent again by the next crawl', () => {
    const setup = {
      seeds: [post('a')],
      pages: { a: { status: 500 } },
      frontier: memoryFrontier(),
      robots: false,
    };
    expect([timeline('', setup), timeline('', setup)].map(sent)).toEqual([['POST a {}'], []]);
  });
});

test('a higher priority goes first, then the shallower; a later link may raise one', () => {
  const priorities = { a: { b: -1, c: 0, d: 0, e: 5 }, e: { f: 0, d: 1 } };
  const pipeline = pipe(
    fetchPage(),
    follow((page) =>
      Object.entries<number>(priorities[page.url.at(-1)!] ?? {}).map(([url, priority]) => ({
        url,
        priority,
      })),
    ),
  );
  timeline('events  -aedcf(b|)', {
    pages: () => ({ latency: 1 }),
    pipeline,
    concurrency: 1,
    robots: false,
  });
});

test('tasks with keys of their own keep them through a redirect to one place', () => {
  const { events } = timeline('', {
    seeds: ['a', 'b'].map((name) => ({ url: url(name), key: name, data: name })),
    pages: { a: { redirect: 'c' }, b: { redirect: 'c' }, c: {} },
    pipeline: pipe(
      fetchPage(),
      map(({ url, key, data }) => `${url.at(-1)} ${key} ${data}`),
    ),
  });
  expect(events.flatMap(({ results }) => results.map(String)).sort()).toEqual([
    'a a a',
    'b b b',
    'c a a',
    'c b b',
  ]);
});

describe('retryPage', () => {
  const slowDown = { body: 'Slow down', links: ['trap'], latency: 1 };
  const retrying = (verdict) =>
    pipe(
      fetchPage(),
      extractLinks(),
      retryPage((page) => page.text().startsWith('Slow') && verdict),
    );

  test('frees the slot, slows the host, and drops the links of the page', () => {
    timeline(
      `
      events  101ms b 900ms (a|)
      a       ^!
      b       100ms ^!
      a       1001ms ^!
      trap    never
      `,
      {
        seeds: ['a', 'b'],
        pages: { a: [slowDown, { latency: 1 }], b: { latency: 1 } },
        pipeline: retrying({ after: 1000 }),
        concurrency: 1,
        robots: false,
      },
    );
  });

  test.each([true, timer(5).pipe(map(() => true))])(
    'ends as a failure, also for a POST (%#)',
    (verdict) => {
      const run = timeline('', {
        seeds: [post('a')],
        pages: { a: slowDown },
        pipeline: retrying(verdict),
        robots: false,
      });
      expect(run.labels).toEqual(['a failed rejected']);
      expect(sent(run)).toHaveLength(3);
    },
  );
});

describe('middleware', () => {
  test("keeps the host's delay for the requests that it adds, and sees the task's data", () => {
    const token: Middleware = (next) => (request) =>
      next({ ...request, url: url('token') }).pipe(
        mergeMap(() => next({ ...request, headers: { 'X-Data': String(request.data) } })),
      );
    const { web } = timeline(
      `
      token  ^!
      a      10ms ^!
      token  20ms ^!
      b      30ms ^!
      `,
      {
        seeds: [{ url: url('a'), data: 1 }, 'b'],
        pages: () => ({ latency: 1 }),
        middleware: [token],
        delay: 10,
        robots: false,
      },
    );
    expect(web.requests[1].headers['x-data']).toBe('1');
  });

  test('waits out a Retry-After when it asks again', () => {
    const again: Middleware = (next) => (request) =>
      next(request).pipe(
        mergeMap((response) => (response.status === 429 ? next(request) : of(response))),
      );
    timeline(
      `
      events  2002ms (a|)
      a       ^!
      a       2001ms ^!
      `,
      {
        pages: {
          a: [{ status: 429, headers: { 'retry-after': '2' }, latency: 1 }, { latency: 1 }],
        },
        middleware: [again],
        robots: false,
      },
    );
  });

  test("may give a number as a header's value", () => {
    const numbered = (next) => (request) => next({ ...request, headers: { 'x-try': 1 } });
    const { web } = timeline('', { pages: { a: {} }, middleware: [numbered], robots: false });
    expect(web.requests[0].headers['x-try']).toBe('1');
  });

  test('may answer by itself', () => {
    const cache: Middleware = (next) => (request) =>
      request.url === url('a') ? of({ status: 200, body: '<a href=b>' }) : next(request);
    expect(timeline('a  never', { pages: { b: {} }, middleware: [cache] }).labels).toEqual([
      'a',
      'b',
    ]);
  });

  test("that throws fails its URL, with the error as the event's cause", () => {
    const cause = new RangeError('no token');
    const { events } = timeline('', {
      pages: {},
      middleware: [() => () => throwError(() => cause)],
      robots: false,
    });
    expect(events).toMatchObject([{ error: { kind: 'pipeline', message: 'no token' } }]);
    expect(events[0].error.cause).toBe(cause);
  });
});

test.each([
  [{ kind: 'tls', message: 'bad' }, 'tls'],
  [Object.assign(new Error('no'), { code: 'ENOTFOUND' }), 'dns'],
  [new Error('who knows'), 'unreachable'],
])("an http of one's own names its failure's kind (%#)", (error, kind) => {
  expect(
    timeline('', { pages: {}, http: () => throwError(() => error), robots: false }).labels,
  ).toEqual([`a failed ${kind}`]);
});

test('progress counts what is queued, in flight, done, failed and retried', () => {
  const seen: Progress[] = [];
  const pages = {
    a: { links: ['b', 'c', 'd'], latency: 1 },
    b: [{ status: 500 }, {}],
    c: { error: 'tls' as const },
    d: { latency: 5 },
  };
  const complete = vi.fn();
  timeline('', {
    pages,
    concurrency: 1,
    progress: { next: (progress) => seen.push(progress), complete },
  });
  expect(seen).toContainEqual({ queued: 2, inFlight: 1, done: 1, failed: 0, retried: 0 });
  expect(seen.at(-1)).toEqual({ queued: 0, inFlight: 0, done: 3, failed: 1, retried: 1 });
  expect(complete).toHaveBeenCalledOnce();
});

test.each([
  [
    /retryPage/,
    {
      pipeline: pipe(
        fetchPage(),
        tap(() => {
          throw new Error('no');
        }),
        retry(2),
        catchError(() => EMPTY),
      ),
    },
  ],
  [
    /holds a Date/,
    {
      pipeline: pipe(
        fetchPage(),
        follow(() => ({ url: 'b', data: { at: [new Date()] } })),
      ),
    },
  ],
  [/"proxy".*no effect/, { proxy: 'http://proxy.test' }],
])('a mistake gets one warning: %s', (message, setup) => {
  const given = warnings();
  timeline('', { pages: { a: {}, b: {} }, ...setup });
  expect(given()).toEqual([expect.stringMatching(message)]);
});

test('extractLinks after the crawl says that it queues nothing', () => {
  const given = warnings();
  const { events } = timeline('', { pages: { a: { links: ['b'] } }, pipeline: fetchPage() });
  of(events[0].results[0]).pipe(extractLinks()).subscribe();
  expect(given()).toEqual([expect.stringContaining('queue nothing after crawl()')]);
});
