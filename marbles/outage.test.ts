import { checkLinks, crawl, memoryFrontier, recrawl } from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { asyncScheduler, EMPTY, of, type Observable } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { names, timeline, url } from './timeline.js';

/** `a` links to 200 pages. From 100 ms on, and for `length`, every request gets `trouble`. */
const siteWithOutage =
  (trouble: FakePage, length: number, spares = '') =>
  (name: string): FakePage => {
    const now = asyncScheduler.now();
    if (now >= 100 && now < 100 + length && name !== spares) return { latency: 1, ...trouble };
    return name === 'robots.txt'
      ? { status: 404 }
      : { latency: 10, links: name === 'a' ? names(200) : [] };
  };

function inVirtualTime<Value>(source: Observable<Value>): Value[] {
  const values: Value[] = [];
  new TestScheduler(() => {}).run(() => void source.subscribe((value) => values.push(value)));
  return values;
}

const webOf = (site: (name: string) => FakePage) =>
  fakeWeb((request) => site(request.url.split('/').at(-1)!));
const ALL = ['a', ...names(200)].sort();

test.each<[FakePage, string]>([
  [{ error: 'refused' }, ''],
  [{ error: 'reset' }, ''],
  [{ error: 'dns' }, ''],
  [{ latency: Infinity }, 'robots.txt'],
  [{ status: 500 }, 'robots.txt'],
  [{ status: 502 }, 'robots.txt'],
  [{ status: 504 }, ''],
  [{ status: 522 }, ''],
])('a minute of %o costs no page, and few requests', (trouble, spares) => {
  const { labels, web } = timeline('', {
    pages: siteWithOutage(trouble, 60_000, spares),
  });
  expect(labels.sort()).toEqual(ALL);
  expect(web.requests.filter(({ start }) => start >= 100 && start < 60_100).length).toBeLessThan(
    30,
  );
});

test('a certificate that expires cuts a crawl short, and the next one too', () => {
  const frontier = memoryFrontier();
  for (const site of [
    siteWithOutage({ error: 'tls' }, Infinity),
    () => ({ error: 'tls' }) as const,
  ]) {
    const http = webOf(site);
    const events = inVirtualTime(of(url('a')).pipe(crawl(undefined, { http, frontier })));
    const unasked = events.filter((event) => event.type === 'failed' && event.error.outage);
    expect(unasked.length).toBeGreaterThan(100);
  }
});

test('the last URL of a crawl outlasts an outage too', () => {
  const pages = (name: string) =>
    asyncScheduler.now() > 0 && asyncScheduler.now() < 5000
      ? { status: 502 }
      : { links: name === 'a' ? ['b'] : [], latency: 1 };
  expect(timeline('robots.txt  never', { pages, robots: false }).labels).toEqual(['a', 'b']);
});

test('a host that is waited for holds no slot', () => {
  const site = siteWithOutage({ error: 'refused' }, 60_000, 'x');
  timeline(
    `
    seeds           a 30s x|
    //other.test/x  30s -^ 9ms !
    `,
    { pages: site, concurrency: 1, robots: false, legend: { x: '//other.test/x' } },
  );
});

test('pages that are broken on a sound host are no outage', () => {
  const pages = (name: string) =>
    name.startsWith('p') ? { status: 500 } : { links: [...names(50), 'z'] };
  const { labels, starts } = timeline('z  (^!)', { pages });
  expect(labels.sort()).toEqual(['a', ...names(50).map((name) => `${name} 500`), 'z'].sort());
  expect(Math.max(...starts)).toBe(1500);
});

test('what an outage left unasked is fetched by the next crawl, which waits for the host too', () => {
  const frontier = memoryFrontier();
  const first = timeline('a  ^ 9ms !', {
    pages: siteWithOutage({ error: 'refused' }, Infinity),
    outageWait: 5000,
    frontier,
  });
  const failed = first.events.filter((event) => event.type === 'failed');
  expect(failed.length).toBeGreaterThan(150);
  expect(failed.every(({ error }) => error.outage)).toBe(true);

  const pages = () => (asyncScheduler.now() < 20_000 ? { error: 'refused' as const } : {});
  const second = timeline('a  never', { pages, frontier });
  expect(second.events.map((event) => event.url).sort()).toEqual(
    failed.map((event) => event.url).sort(),
  );
  expect(second.labels.join()).not.toContain('failed');
});

test.each([
  { status: 202, headers: { 'x-amzn-waf-action': 'challenge' } },
  { status: 405, headers: { 'x-amzn-waf-action': 'captcha' } },
  { status: 403, headers: { 'cf-mitigated': 'challenge' } },
])('a challenge is blocked, is no change, and is not waited out: %o', (challenge) => {
  const frontier = memoryFrontier();
  timeline('a  ^ 9ms !', { pages: siteWithOutage({}, 0), frontier });
  const http = webOf(() => challenge);
  const events = inVirtualTime(EMPTY.pipe(recrawl(undefined, { frontier, http, all: true })));
  expect(events).toHaveLength(201);
  expect(events.every((event) => event.type === 'failed' && event.error.kind === 'blocked')).toBe(
    true,
  );
  expect(http.requests.at(-1)!.start).toBeLessThan(15_000);
});

test('robots.txt that answers 429 allows nothing', () => {
  const { labels } = timeline('a  never', { pages: { 'robots.txt': { status: 429 }, a: {} } });
  expect(labels).toEqual(['a failed robots']);
});

test.each([
  [10_000, ['ok']],
  [Infinity, ['ok', 'skipped outage']],
])('a link check calls no link broken for an outage of %d ms', (length, verdicts) => {
  const http = webOf(siteWithOutage({ status: 502 }, length, 'robots.txt'));
  const links = inVirtualTime(of(url('a')).pipe(checkLinks({ http })));
  expect(links).toHaveLength(201);
  expect([
    ...new Set(links.map(({ verdict, reason }) => `${verdict} ${reason ?? ''}`.trim())),
  ]).toEqual(verdicts);
});
