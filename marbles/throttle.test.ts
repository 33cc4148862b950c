import { crawl, type Http } from 'rxcrawl';
import { fakeWeb } from 'rxcrawl/testing';
import { asyncScheduler, defer, mergeMap, of, tap, timer } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { names } from './timeline.js';

const HOME = 'https://a.test/';

interface Server {
  /** How many requests it works on at once, by the time. */
  workers: (now: number) => number;
  time: (nth: number) => number;
  /** It answers 503 when its workers are busy, and else it keeps a queue. */
  refuses?: boolean;
  pages?: number;
}

/** Crawls a server, and gives for each request how many others it met there and how it ended. */
function crawlOf({ workers, time, refuses, pages = 250 }: Server) {
  const site = fakeWeb(({ url }) => ({ links: url === HOME ? names(pages) : [] }));
  const busy = fakeWeb(() => ({ status: 503, latency: 1 }));
  const log: { met: number; isRefused: boolean }[] = [];
  let freeAt: number[] = [];
  let [present, fetched, end] = [0, 0, 0];
  const http: Http = (request) =>
    defer(() => {
      const now = asyncScheduler.now();
      const isRefused = !!refuses && present >= workers(now);
      log.push({ met: present, isRefused });
      if (isRefused) return busy(request);
      freeAt = freeAt.filter((at) => at > now).sort((a, b) => a - b);
      const done = (freeAt.at(-workers(now)) ?? now) + time(log.length);
      freeAt.push(done);
      present++;
      request.onSent?.();
      return timer(done - now).pipe(
        tap(() => present--),
        mergeMap(() => site(request)),
      );
    });
  new TestScheduler(() => {}).run(() => {
    of(HOME)
      .pipe(crawl(undefined, { http }))
      .subscribe((event) => {
        fetched += Number(event.type === 'fetched' && event.status === 200);
        end = asyncScheduler.now();
      });
  });
  const share = (test: (entry: (typeof log)[number]) => boolean) =>
    log.filter(test).length / log.length;
  return { log, share, fetched, end };
}

test('a server with one worker soon gets one request at a time, and is done no later', () => {
  const { share, fetched, end } = crawlOf({ workers: () => 1, time: () => 40 });
  expect(share(({ met }) => met === 0)).toBeGreaterThan(0.7);
  expect([fetched, end]).toEqual([251, 252 * 40]);
});

test('one with two workers that refuses the rest settles at two', () => {
  const { share, log, fetched } = crawlOf({
    workers: () => 2,
    time: () => 40,
    refuses: true,
    pages: 150,
  });
  expect(fetched).toBe(151);
  expect(share(({ isRefused }) => isRefused)).toBeLessThan(0.1);
  expect(log.slice(-50).filter(({ met }) => met === 1).length).toBeGreaterThan(25);
});

test('it gets more again when there is room', () => {
  const { log } = crawlOf({ workers: (now) => (now < 4000 ? 1 : 8), time: () => 40, pages: 600 });
  expect(log.slice(-50).every(({ met }) => met >= 2)).toBe(true);
});

test.each([
  ['even', () => 40, 1.01],
  ['uneven', (nth: number) => 10 + ((nth * 37) % 61), 1.1],
  ['partly cached', (nth: number) => (Math.sin(nth * nth) > 0.2 ? 10 : 63), 1.1],
])('a server with room and %s answers loses next to nothing', (_, time, most) => {
  const { end } = crawlOf({ workers: () => 99, time, pages: 1000 });
  expect(end).toBeLessThan(most * (1000 / 4 + 2) * 40);
});
