import { crawl, extractLinks, fetchPage, follow } from 'rxcrawl';
import type { CrawlEvent, CrawlOptions, Frontier, Task } from 'rxcrawl';
import { fakeWeb, type FakePage, type FakeRequest } from 'rxcrawl/testing';
import {
  BehaviorSubject,
  delay,
  filter,
  from,
  identity,
  lastValueFrom,
  pipe,
  Subject,
  take,
  tap,
  timer,
  toArray,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import { describe, expect, test } from 'vitest';

/** Makes an empty frontier for one test. Crawls that are given it in turn must carry on. */
export type NewFrontier = () => Frontier | Promise<Frontier>;

type Pages = Record<string, FakePage | FakePage[]>;

interface Setup extends CrawlOptions {
  seeds?: Observable<string>;
  pipeline?: OperatorFunction<Task<never>, unknown>;
  consumer?: OperatorFunction<CrawlEvent, CrawlEvent>;
}

const url = (name: string) => new URL(name, 'https://site.test/').href;
const nameOf = (address: string) => address.slice(address.lastIndexOf('/') + 1);
const many = (count: number) => Array.from({ length: count }, (_, index) => `p${index}`);
const fan = (count: number, page: FakePage = {}): Pages => ({
  a: { links: many(count) },
  ...Object.fromEntries(many(count).map((name) => [name, page])),
});

function labelOf(event: CrawlEvent) {
  const name = nameOf(event.url);
  if (event.type === 'skipped') return `${name} ${event.reason}`;
  if (event.type === 'failed') return `${name} ${event.error.kind}`;
  return event.status === 200 ? name : `${name} ${event.status}`;
}

/** The most requests that were in flight at once. */
export const peakOf = (requests: readonly FakeRequest[]) =>
  Math.max(
    0,
    ...requests.map(
      ({ start }) => requests.filter((r) => r.start <= start && start < r.end).length,
    ),
  );

/** Gives a function that crawls one web from `a`, on one frontier, as often as it is called. */
async function crawler(newFrontier: NewFrontier, pages: Pages) {
  const frontier = await newFrontier();
  const http = fakeWeb(Object.fromEntries(Object.entries(pages).map(([n, p]) => [url(n), p])));
  return async ({ seeds, pipeline, consumer = identity, ...options }: Setup = {}) => {
    const before = http.requests.length;
    const crawling = crawl(pipeline, { frontier, http, ...options });
    const events = await lastValueFrom(
      (seeds ?? from([url('a')])).pipe(crawling, consumer, toArray()),
    );
    const requests = http.requests.slice(before).filter((r) => !r.url.endsWith('/robots.txt'));
    const asked = requests.map((request) => nameOf(request.url));
    return { events, labels: events.map(labelOf).sort(), requests, asked };
  };
}

/** What every frontier does within one crawl. It is seen through `crawl` alone, in real time. */
export function frontierContract(newFrontier: NewFrontier) {
  const once = async (pages: Pages, setup?: Setup) => (await crawler(newFrontier, pages))(setup);

  describe('one crawl', () => {
    test('goes breadth-first and takes each URL once', async () => {
      const pages = {
        a: { links: ['b', 'c'] },
        b: { links: ['d', 'a'] },
        c: { links: ['b'] },
        d: {},
      };
      const { asked, labels } = await once(pages, { concurrency: 1 });
      expect(asked).toEqual(['a', 'b', 'c', 'd']);
      expect(labels).toEqual(asked);
    });

    test('gives each URL one outcome', async () => {
      const { labels } = await once({
        'robots.txt': { body: 'User-agent: *\nDisallow: /r' },
        a: { links: ['gone', 'tls', 'r', '//other.test/x', 'moved', 'loop'] },
        tls: { error: 'tls' },
        moved: { redirect: 'a' },
        loop: { redirect: 'loop' },
      });
      expect(labels).toEqual([
        'a',
        'gone 404',
        'loop redirect-loop',
        'moved 302',
        'r robots',
        'tls tls',
        'x scope',
      ]);
    });

    test.each([{ concurrency: 3 }, { hostConcurrency: 3 }])('keeps to %o', async (limit) => {
      const { requests } = await once(fan(12, { latency: 20 }), limit);
      expect(requests).toHaveLength(13);
      expect(peakOf(requests)).toBe(3);
    });

    test('keeps the delay', async () => {
      const { requests } = await once(fan(3), { delay: 10 });
      const gaps = requests.slice(1).map(({ start }, index) => start - requests[index].start);
      expect(gaps).toHaveLength(3);
      expect(Math.min(...gaps)).toBeGreaterThanOrEqual(10);
    });

    test('keeps the page limit exactly, through redirects and retries', async () => {
      const pages = { ...fan(9), p0: { redirect: 'x' }, x: {}, p1: [{ status: 500 }, {}] };
      const { labels } = await once(pages, { maxPages: 4 });
      expect(labels).toEqual(['a', 'p0 302', 'p1', 'p2', 'x']);
    });

    test('lowers a depth without a refetch', async () => {
      const pages = {
        a: { links: ['s', 'f'] },
        s: { links: ['x'], latency: 40 },
        f: { links: ['g'] },
        g: { links: ['x'] },
        x: { links: ['y'] },
        y: { links: ['z'] },
      };
      const { labels, asked } = await once(pages, { depth: 3 });
      expect(labels).toEqual(['a', 'f', 'g', 's', 'x', 'y', 'z depth']);
      expect(asked).toHaveLength(6);
    });

    test('keeps the key and the data of a URL', async () => {
      const links = ['b', 'c'].map((name) => ({ url: name, key: 'same', data: { from: [name] } }));
      const pipeline = pipe(
        fetchPage(),
        follow(() => links),
      );
      const { events } = await once({ a: {}, b: {} }, { pipeline });
      expect(events.map(({ data }) => data)).toEqual([undefined, { from: ['b'] }]);
    });

    test('takes a last seed that is given in answer to an event', async () => {
      const seeds = new BehaviorSubject(url('a'));
      const consumer = tap<CrawlEvent>(() => {
        seeds.next(url('b'));
        seeds.complete();
      });
      expect((await once({ a: {}, b: {} }, { seeds, consumer })).labels).toEqual(['a', 'b']);
    });

    test('releases nothing while paused', async () => {
      const paused = new BehaviorSubject(true);
      const run = await crawler(newFrontier, { a: {} });
      const crawling = run({ paused });
      await lastValueFrom(timer(20));
      const resumedAt = Date.now();
      paused.next(false);
      expect((await crawling).requests[0].start).toBeGreaterThanOrEqual(resumedAt);
    });
  });
}

/** What a frontier does for a later crawl that is given the same one. */
export function carryingOnContract(newFrontier: NewFrontier) {
  const chain = { a: { links: ['b'] }, b: { links: ['c'] }, c: { links: ['d'] }, d: {} };

  describe('carrying on', () => {
    test('a finished crawl has nothing left to do', async () => {
      const run = await crawler(newFrontier, chain);
      await run({ depth: 1 });
      expect(await run({ depth: 1 })).toMatchObject({ asked: [], labels: [] });
    });

    test('a higher page limit counts what is already there', async () => {
      const run = await crawler(newFrontier, chain);
      expect((await run({ maxPages: 2 })).asked).toEqual(['a', 'b']);
      expect((await run({ maxPages: 2 })).asked).toEqual([]);
      expect((await run({ maxPages: 3 })).asked).toEqual(['c']);
    });

    test('requests and priorities are stored', async () => {
      const queued = [
        { url: 'low', priority: -1 },
        { url: 'api', json: { cursor: 'é\0' }, headers: { 'X-Page': '2' } },
        { url: 'high', priority: 0.5 },
      ];
      const pipeline = pipe(
        fetchPage(),
        follow(({ depth }) => depth === 0 && queued),
      );
      const run = await crawler(newFrontier, { a: {} });
      await run({ pipeline, maxPages: 1 });
      const { asked, requests } = await run({ pipeline, concurrency: 1 });
      expect(asked).toEqual(['high', 'api', 'low']);
      expect(requests[1]).toMatchObject({
        method: 'POST',
        body: '{"cursor":"é\\u0000"}',
        headers: { 'x-page': '2', 'content-type': 'application/json' },
      });
    });

    test('what an outage left unasked is asked for next time, and no copy is lost to it', async () => {
      const down = { error: 'refused' } as const;
      const run = await crawler(newFrontier, {
        ...fan(2),
        'robots.txt': [{}, down, {}],
        a: [{ links: many(2) }, { status: 403 }],
      });
      await run({ maxPages: 1 });
      const { events } = await run({ retries: 0, outageWait: 0 });
      expect(events).toMatchObject([{ error: { outage: true } }, { error: { outage: true } }]);
      expect((await run({ assets: true })).labels).toEqual(['a 403', 'p0', 'p1']);
      expect((await run({ assets: true })).asked).toEqual(['a']);
    });

    test('a higher depth takes what was skipped', async () => {
      const run = await crawler(newFrontier, chain);
      expect((await run({ depth: 1 })).labels).toEqual(['a', 'b', 'c depth']);
      expect((await run({ depth: 2 })).labels).toEqual(['c', 'd depth']);
    });

    test('changed filters apply to what is queued and to what was skipped', async () => {
      const run = await crawler(newFrontier, fan(3));
      expect((await run({ exclude: [/p0/], maxPages: 1 })).labels).toEqual(['a', 'p0 excluded']);
      expect((await run({ exclude: [/p1/] })).labels).toEqual(['p0', 'p1 excluded', 'p2']);
    });

    test('robots: false takes what robots rules kept out', async () => {
      const run = await crawler(newFrontier, {
        ...chain,
        'robots.txt': { body: 'User-agent: *\nDisallow: /d' },
        a: { links: ['b', 'd'] },
        b: { links: ['c'], headers: { 'X-Robots-Tag': 'nofollow' } },
      });
      expect((await run()).labels).toEqual(['a', 'b', 'c nofollow', 'd robots']);
      expect((await run({ robots: false })).labels).toEqual(['c', 'd']);
    });

    test('retryFailed repairs failures, 5xx and what a filter dropped, but no 404', async () => {
      const pages: Pages = {
        ...fan(4),
        p0: [{ error: 'tls' }, {}],
        p1: [{ status: 500 }, {}],
        p2: { status: 404 },
      };
      const pipeline = pipe(
        filter((task: Task) => task.url !== url('p3')),
        fetchPage(),
        extractLinks(),
      );
      const run = await crawler(newFrontier, pages);
      await run({ retries: 0, pipeline });
      expect((await run()).asked).toEqual([]);
      expect((await run({ retryFailed: true })).labels).toEqual(['p0', 'p1', 'p3']);
    });

    test.each<Pages>([
      { a: [{ error: 'tls' }, {}] },
      { a: { redirect: 'b' }, b: [{ error: 'tls' }, {}] },
    ])('a seed that could not be had is tried again (%#)', async (pages) => {
      const run = await crawler(newFrontier, pages);
      await run();
      expect((await run()).events).toMatchObject([{ type: 'fetched', status: 200 }]);
    });

    test('turning assets on finds those of the pages already there', async () => {
      const image = { headers: { 'Content-Type': 'image/png' } };
      const run = await crawler(newFrontier, { a: { body: '<img src=i>' }, i: image });
      expect((await run()).asked).toEqual(['a']);
      expect((await run({ assets: true })).asked).toEqual(['a', 'i']);
      expect((await run({ assets: true })).asked).toEqual([]);
    });

    test('after unsubscribing midway, nothing is lost and nothing told is fetched again', async () => {
      const run = await crawler(newFrontier, fan(80, { latency: 1 }));
      const first = await run({ consumer: take(5) });
      const second = await run();
      expect(second.asked).not.toEqual([]);
      expect(new Set([...first.asked, ...second.asked]).size).toBe(81);
      expect(second.asked.filter((name) => first.labels.includes(name))).toEqual([]);
    });

    test('what was in flight at an unsubscribe is fetched next time', async () => {
      const run = await crawler(newFrontier, { ...chain, b: [{ latency: Infinity }, chain.b] });
      expect((await run({ consumer: pipe(delay(20), take(1)) })).asked).toEqual(['a', 'b']);
      expect((await run()).labels).toEqual(['b', 'c', 'd']);
    });

    test('after until, the two crawls have one event a URL between them', async () => {
      const run = await crawler(newFrontier, fan(80, { latency: 1 }));
      const until = new Subject<void>();
      const first = await run({ until, consumer: tap(() => until.next()) });
      const second = await run();
      expect(second.labels).not.toEqual([]);
      expect([...first.labels, ...second.labels].sort()).toEqual(['a', ...many(80)].sort());
    });

    test('a crawl made with credentials is refused without them', async () => {
      const run = await crawler(newFrontier, chain);
      await run({ headers: { Authorization: 'Bearer x' }, maxPages: 1 });
      await expect(run()).rejects.toThrow(/credentials/);
    });
  });
}
