import { crawl, memoryFrontier, recrawl, type CrawlEvent, type RecrawlOptions } from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { asyncScheduler, concat, EMPTY, filter, map, of, timer, ignoreElements } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const HOME = 'https://a.test/';

const virtually = (run: Parameters<TestScheduler['run']>[0]) =>
  new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run(run);

const letterOf = (event: CrawlEvent) =>
  event.type === 'fetched' ? (event.change?.[0] ?? '?') : event.type === 'failed' ? 'x' : 's';

/** Watches a site for some virtual days, and gives the times of the requests for each path. */
function watch(days: number, site: (path: string, now: number) => FakePage | undefined) {
  const http = fakeWeb(({ url }) => site(url.slice(HOME.length - 1), asyncScheduler.now()));
  virtually(() => {
    of(HOME)
      .pipe(recrawl(undefined, { http, watch: true, maxTime: days * DAY }))
      .subscribe();
  });
  return (path: string, from = 0, to = days) =>
    http.requests
      .filter(
        ({ url, start }) =>
          url === new URL(path, HOME).href && start >= from * DAY && start < to * DAY,
      )
      .map(({ start }) => start);
}

const gapsOf = (times: number[]) => times.slice(1).map((time, at) => time - times[at]);

test('a page is new, unchanged, changed, left alone while it fails, and gone', () => {
  virtually(({ expectObservable }) => {
    const [one, two] = [{ body: '<p>one' }, { body: '<p>two' }];
    const http = fakeWeb({
      [HOME]: [
        one,
        one,
        two,
        { error: 'too-large' },
        { status: 500 },
        two,
        { status: 404 },
        { status: 404 },
        one,
      ],
    });
    const every3 = { watch: true, minInterval: 3, maxInterval: 3, retries: 0, maxTime: 26 };
    const changes = of(HOME).pipe(recrawl(undefined, { http, ...every3 }), map(letterOf));

    expectObservable(changes).toBe('n--u--c--x--?--u--g--u--n-|');
  });
});

test('only the main text counts, and new links are followed either way', () => {
  virtually(({ expectObservable }) => {
    const page = (footer: string) => ({
      body: `<main><p>The same words.</p></main><footer>${footer}</footer>`,
    });
    const http = fakeWeb({
      [HOME]: [page('12:00'), page('12:01 <a href="/added">Added</a>')],
      [`${HOME}added`]: { latency: 1 },
    });
    const options = { http, watch: true, minInterval: 5, maxInterval: 5, maxTime: 8 };

    expectObservable(of(HOME).pipe(recrawl(undefined, options), map(letterOf))).toBe('n----un-|');
  });
});

test('over virtual months, intervals grow for a quiet page and shrink for a busy one', () => {
  const visits = watch(120, (path, now) => {
    if (path === '/') return { links: ['/news', '/post'] };
    if (path === '/news') return { body: `<p>Edition ${Math.floor(now / (6 * HOUR))}` };
    return path === '/post' ? { body: '<p>Written once' } : undefined;
  });

  const post = gapsOf(visits('/post'));
  expect(post).toEqual(post.toSorted((a, b) => a - b));
  expect(post.at(-1)).toBeGreaterThan(10 * post[0]);
  expect(Math.max(...gapsOf(visits('/news', 30)))).toBeLessThan(12 * HOUR);
  expect(Math.min(...gapsOf(visits('/news')))).toBeGreaterThanOrEqual(HOUR);
  // Refreshed daily, however many visits there are.
  expect(visits('/robots.txt').length).toBeLessThanOrEqual(120);
});

test('a page that wakes up for two months is visited more often, and then less again', () => {
  const visits = watch(360, (path, now) => {
    const edition = Math.floor(Math.min(Math.max(now, 120 * DAY), 210 * DAY) / (6 * HOUR));
    return path === '/' ? { body: `<p>Edition ${edition}` } : undefined;
  });

  const [before, during, after] = [90, 180, 330].map((day) => visits('/', day, day + 30).length);
  expect(during).toBeGreaterThan(5 * before);
  expect(during).toBeGreaterThan(5 * after);
});

/** Crawls, waits, and recrawls on the same frontier. Gives the recrawl's events as `change path`. */
function later(
  wait: number,
  http: ReturnType<typeof fakeWeb>,
  first: RecrawlOptions,
  second: RecrawlOptions,
) {
  const frontier = memoryFrontier();
  const seen: string[] = [];
  virtually(() => {
    concat(
      of(HOME).pipe(crawl(undefined, { http, frontier, ...first }), ignoreElements()),
      timer(wait).pipe(ignoreElements()),
      EMPTY.pipe(recrawl(undefined, { http, frontier, ...second })),
    )
      .pipe(filter((event) => event.type !== 'skipped'))
      .subscribe((event) => seen.push(`${letterOf(event)} ${event.url.slice(HOME.length - 1)}`));
  });
  return seen;
}

test('nothing is fetched before it is due, unless all are asked for', () => {
  const site = () => fakeWeb({ [HOME]: { links: ['/a'] }, [`${HOME}a`]: {} });
  const idle = site();
  expect(later(HOUR / 2, idle, {}, {})).toEqual([]);
  expect(idle.requests.filter(({ start }) => start > 0)).toEqual([]);
  expect(later(HOUR / 2, site(), {}, { all: true })).toEqual(['u /', 'u /a']);
  expect(later(HOUR / 2, site(), {}, { maxInterval: HOUR / 4 })).toEqual(['u /', 'u /a']);
  expect(later(91 * DAY, site(), {}, {})).toEqual(['u /', 'u /a']);
});

test('requests are conditional', () => {
  const headers = { etag: '"1"', 'last-modified': 'Thu, 01 Jan 1970 00:00:00 GMT' };
  const http = fakeWeb({ [HOME]: [{ headers }, { status: 304 }] });
  expect(later(1, http, {}, { all: true })).toEqual(['u /']);
  expect(http.requests.at(-1)?.headers).toMatchObject({
    'if-none-match': headers.etag,
    'if-modified-since': headers['last-modified'],
  });
});

test('what a limited crawl left queued is not for a recrawl', () => {
  const http = fakeWeb(({ url }) => (url === HOME ? { links: ['/a', '/b', '/c'] } : {}));
  expect(later(1, http, { maxPages: 2 }, { all: true })).toEqual(['u /', 'u /a']);
});

test("a sitemap's lastmod makes its page due, and first in line under a budget", () => {
  const sitemap = (day: number): FakePage => ({
    headers: { 'content-type': 'application/xml' },
    body: `<urlset><url><loc>${HOME}a</loc></url>
      <url><loc>${HOME}b</loc><lastmod>1970-01-0${day}T00:00:01Z</lastmod></url></urlset>`,
  });
  const site = () =>
    fakeWeb({
      [HOME]: {},
      [`${HOME}sitemap.xml`]: [sitemap(1), sitemap(2)],
      [`${HOME}a`]: {},
      [`${HOME}b`]: [{ body: 'old' }, { body: 'newer' }],
    });
  expect(later(2 * HOUR, site(), { sitemap: true }, {})).toEqual(['c /b']);
  expect(later(2 * DAY, site(), { sitemap: true }, { all: true, maxPages: 1 })).toEqual(['c /b']);
});

test('a permanent redirect is a page gone and one new; a temporary one tells nothing', () => {
  const site = (status: number) =>
    fakeWeb({ [HOME]: [{}, { status, redirect: '/there' }], [`${HOME}there`]: {} });
  expect(later(1, site(301), {}, { all: true })).toEqual(['g /', 'n /there']);
  expect(later(1, site(302), {}, { all: true })).toEqual(['? /', 'n /there']);
});
