import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { catchError, map, merge, of } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { crawlRules } from '../src/frontier/rules/rules.js';
import type { CrawlOptions } from '../src/pipeline/options.js';
import { settingsOf } from '../src/pipeline/settings.js';
import { pacing } from '../src/pipeline/steps/pacing.js';
import { Subrequests } from '../src/pipeline/steps/subrequests.js';
import { Scope } from '../src/web/url/scope.js';
import { url } from './timeline.js';

/** A rendered page asks for these URLs all at once. Gives each request's start, and each result. */
function askFor(
  names: string[],
  pages: Record<string, FakePage | FakePage[]>,
  options: CrawlOptions = {},
) {
  const web = fakeWeb(
    Object.fromEntries(Object.entries(pages).map(([name, page]) => [url(name), page])),
  );
  const settings = settingsOf(options);
  const rules = crawlRules({
    ...settings,
    scope: new Scope('all'),
    hasCredentials: () => false,
    isLoggedInAt: () => false,
  });
  const pauses = new Set<number>();
  const hosts = {
    healthOf: () => undefined,
    paceOf: () => undefined,
    pause: (_: string, until: number) => pauses.add(until),
  };
  const results: Record<string, number | string> = {};
  new TestScheduler(() => {}).run(() => {
    const network = new Subrequests(pacing(rules, hosts)(web), {
      settings,
      rules,
      agent: 'rxcrawl',
      hosts,
    });
    const answers = names.map((name) =>
      network
        .answer({ page: url('a'), url: url(name), method: 'GET', headers: {}, isShared: false })
        .pipe(
          map(({ status }) => ({ [name]: status })),
          catchError(() => of({ [name]: 'refused' })),
        ),
    );
    merge(...answers).subscribe((result) => Object.assign(results, result));
  });
  const starts = web.requests.map((request) => `${request.url.split('/').at(-1)} ${request.start}`);
  return { starts, results, pauses };
}

test("a page's requests keep to the limit for one host", () => {
  const pages = { x: { latency: 5 }, y: { latency: 9 }, z: {} };
  const { starts } = askFor(['x', 'y', 'z'], pages, { hostConcurrency: 2 });
  expect(starts).toEqual(['robots.txt 0', 'x 0', 'y 0', 'z 5']);
});

test('they wait out a Retry-After, are then retried, and hold back the frontier too', () => {
  const pages = { x: [{ status: 429, headers: { 'retry-after': '2' }, latency: 1 }, {}], y: {} };
  const { starts, results, pauses } = askFor(['x', 'y'], pages, {
    hostConcurrency: 1,
    robots: false,
  });
  expect(starts).toEqual(['x 0', 'y 2001', 'x 2091']);
  expect(results).toEqual({ x: 200, y: 200 });
  expect(pauses).toContain(2001);
});

test('robots.txt is retried and read once, and holds for each hop with its Crawl-delay', () => {
  const { starts, results } = askFor(['x', 'hop', 'hidden'], {
    'robots.txt': [{ status: 500 }, { body: 'User-agent: *\nDisallow: /hidden\nCrawl-delay: 1' }],
    x: {},
    hop: { redirect: 'hidden' },
  });
  expect(starts).toEqual(['robots.txt 0', 'robots.txt 500', 'x 1500', 'hop 2500']);
  expect(results).toEqual({ x: 200, hop: 'refused', hidden: 'refused' });
});

test('another site that asks for a long pause is left alone, and holds up no page', () => {
  const [x, y] = ['http://ads.example/x', 'http://ads.example/y'];
  const pages = { [x]: { status: 429, headers: { 'retry-after': '120' }, latency: 1 }, [y]: {} };
  const { starts, results } = askFor([x, y], pages, { hostConcurrency: 1 });
  expect(starts).toEqual(['robots.txt 0', 'x 0']);
  expect(results).toEqual({ [x]: 429, [y]: 'refused' });
});

test('nor does one that asks for it when its robots.txt is read', () => {
  const x = 'http://ads.example/x';
  const busy = { status: 429, headers: { 'retry-after': '120' } };
  const { starts, results } = askFor([x], { 'http://ads.example/robots.txt': busy, [x]: {} });
  expect(starts).toEqual(['robots.txt 0']);
  expect(results).toEqual({ [x]: 'refused' });
});
