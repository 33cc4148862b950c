import { asyncScheduler } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { names, timeline } from './timeline.js';

test('Retry-After pauses that host alone', () => {
  timeline(
    `
    a               ^!
    //other.test/x  -^!
    a               2s -^!
    b               2090ms -^!
    `,
    {
      seeds: ['a', 'b', '//other.test/x'],
      pages: {
        a: [{ status: 429, headers: { 'Retry-After': '2' }, latency: 1 }, { latency: 1 }],
        b: { latency: 1 },
        '//other.test/x': { latency: 1 },
      },
      concurrency: 1,
      robots: false,
    },
  );
});

test("a date is read by the server's clock", () => {
  const headers = {
    Date: 'Wed, 01 Jan 2020 00:00:00 GMT',
    'Retry-After': 'Wed, 01 Jan 2020 00:00:03 GMT',
  };
  timeline(
    `
    a  ^!
    a  3s -^!
    `,
    {
      pages: { a: [{ status: 503, headers, latency: 1 }, { latency: 1 }] },
    },
  );
});

test('the pause is five minutes at most', () => {
  timeline(
    `
    a  ^!
    a  5m -^!
    `,
    {
      pages: {
        a: [{ status: 429, headers: { 'Retry-After': '86400' }, latency: 1 }, { latency: 1 }],
      },
    },
  );
});

test('a host in trouble is slowed down, and sped up as it recovers', () => {
  const { starts } = timeline(
    `
    p0  ^!
    `,
    {
      seeds: names(10),
      pages: (name) => ({ status: ['p0', 'p1'].includes(name) ? 503 : 200, latency: 1 }),
      hostConcurrency: 1,
      retries: 0,
      robots: false,
    },
  );
  const gaps = starts.slice(1).map((start, index) => start - starts[index]);
  expect(gaps).toEqual([100, 200, 120, 72, 43, 25, 15, 1, 1]);
});

test('a host that keeps sending Retry-After is seldom pushed past its limit again', () => {
  let served: number[] = [];
  const pages = () => {
    served = served.filter((time) => time > asyncScheduler.now() - 1000);
    if (served.length >= 20) return { status: 429, headers: { 'Retry-After': '1' }, latency: 2 };
    served.push(asyncScheduler.now());
    return { latency: 2 };
  };
  const { labels, starts } = timeline('p0  ^-!', { seeds: names(400), pages, robots: false });
  expect(labels.sort()).toEqual(names(400).sort());
  expect(starts.length - 400).toBeLessThan(20);
});

test('an asctime date is in UTC, wherever the crawler runs', () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  const headers = {
    Date: 'Wed, 01 Jan 2020 00:00:00 GMT',
    'Retry-After': 'Wed Jan  1 00:00:03 2020',
  };
  timeline(
    `
    a  ^!
    a  3s -^!
    `,
    { pages: { a: [{ status: 503, headers, latency: 1 }, { latency: 1 }] } },
  );
});
