import { checkLinks, type CheckOptions } from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { map, of, toArray } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { verdictsOf } from '../test/support/check.js';
import { names, url } from './timeline.js';

/** Checks from `a`, which is ok. The other verdicts come at `v`; `requests` has a marble for each. */
function expectCheck(
  pages: Record<string, FakePage | FakePage[]>,
  expected: { at: string; verdicts: Record<string, string>; requests?: Record<string, string[]> },
  options: CheckOptions = {},
) {
  const byUrl = <T>(named: Record<string, T>) =>
    Object.fromEntries(Object.entries(named).map(([name, value]) => [url(name), value]));
  const web = fakeWeb(byUrl(pages));
  const scheduler = new TestScheduler((actual, wanted) => expect(actual).toEqual(wanted));
  scheduler.run(({ expectObservable, expectSubscriptions }) => {
    const verdicts = of(url('a')).pipe(
      checkLinks({ http: web, ...options }),
      toArray(),
      map((results) => verdictsOf(results)),
    );
    expectObservable(verdicts).toBe(expected.at, { v: byUrl({ a: 'ok', ...expected.verdicts }) });
    for (const [name, marbles] of Object.entries(expected.requests ?? {})) {
      expectSubscriptions(web.subscriptions(url(name))).toBe(marbles);
    }
  });
  return web;
}

const failing = { status: 500, latency: 1 };

test.each([
  [{ latency: 1 }, 'ok'],
  [failing, 'broken status'],
])('a passing failure gets one last try, when all else is done', (last, verdict) => {
  expectCheck(
    { a: { links: ['b', 'slow'] }, b: [failing, failing, last], slow: { latency: 2000 } },
    {
      at: '2s -(v|)',
      verdicts: { b: verdict, slow: 'ok' },
      requests: { b: ['^!', '500ms -^!', '2s ^!'] },
    },
    { retries: 1 },
  );
});

test('a page that comes on its last try is crawled; a 404 is not tried again', () => {
  expectCheck(
    { a: { links: ['b'] }, b: [failing, { links: ['c'] }], c: { status: 404, latency: 1 } },
    { at: '--(v|)', verdicts: { b: 'ok', c: 'broken status' }, requests: { c: ['-^!'] } },
    { retries: 0 },
  );
});

test('a host that was down gets a last try too', () => {
  expectCheck(
    {
      a: { links: ['//other.test/x', 'slow'] },
      slow: { latency: 1000 },
      '//other.test/robots.txt': [{ error: 'dns' }, { status: 404 }],
      '//other.test/x': { latency: 1 },
    },
    {
      // The host's failure has earned it a gap of 60 ms between requests.
      at: '1060ms -(v|)',
      verdicts: { '//other.test/x': 'ok', slow: 'ok' },
      requests: { '//other.test/x': ['1060ms ^!'] },
    },
    { retries: 0 },
  );
});

test('a dead host costs two requests, however many links lead there', () => {
  const dead = names(20, '//dead.test/');
  const web = expectCheck(
    { a: { links: dead }, '//dead.test/robots.txt': { error: 'dns' } },
    { at: '100ms (v|)', verdicts: Object.fromEntries(dead.map((name) => [name, 'broken dns'])) },
    { retries: 0 },
  );
  expect(web.requests.filter((request) => request.url.includes('dead'))).toHaveLength(2);
});

test('a short Retry-After elsewhere is waited out, and a long one is blocked at once', () => {
  const busy = (seconds: string) => ({ status: 429, headers: { 'retry-after': seconds } });
  expectCheck(
    {
      a: { links: ['//short.test/x', '//long.test/x'] },
      '//short.test/x': [busy('2'), { latency: 1 }],
      '//long.test/x': { ...busy('11'), latency: 1 },
    },
    {
      at: '2s -(v|)',
      verdicts: { '//short.test/x': 'ok', '//long.test/x': 'blocked status' },
      requests: { '//long.test/x': ['^!'] },
    },
  );
});

test('a host that fails only HEAD is not slowed down', () => {
  const files = names(10).map((name) => `${name}.png`);
  const answers = [{ status: 503 }, { headers: { 'content-type': 'image/png' } }];
  expectCheck(
    { a: { links: files }, ...Object.fromEntries(files.map((name) => [name, answers])) },
    { at: '(v|)', verdicts: Object.fromEntries(files.map((name) => [name, 'ok'])) },
  );
});

test('a robots.txt elsewhere that redirects to a dead host hides no status', () => {
  expectCheck(
    {
      a: { links: ['//other.test/x'] },
      '//other.test/robots.txt': { redirect: 'https://dead.test/robots.txt' },
      '//dead.test/robots.txt': { error: 'tls' },
      '//other.test/x': {},
    },
    { at: '(v|)', verdicts: { '//other.test/x': 'ok' } },
  );
});

test('what a limit cuts off is skipped, not passed', () => {
  expectCheck(
    { a: { links: ['b', 'c'] }, b: {} },
    { at: '(v|)', verdicts: { b: 'ok', c: 'skipped limit' } },
    { maxPages: 2 },
  );
});
