import {
  crawl,
  extractLinks,
  fetchPage,
  recrawl,
  savePage,
  sqliteFrontier,
  type CrawlEvent,
  type RecrawlOptions,
} from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { asyncScheduler, EMPTY, of, pipe } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { countEach } from '../src/group-by.js';
import { query, savedPages } from '../test/support/folder.js';
import { scratch } from '../test/support/scratch.js';
import { names } from './timeline.js';

const HOME = 'https://a.test/';
const PAGES = names(29, '/p');
const numberOf = (path: string) => PAGES.indexOf(path);

/** Words that no other page or edition has. */
const prose = (path: string, edition = 0) =>
  Array.from({ length: 15 }, (_, at) =>
    String((numberOf(path) + 2) * 1e4 + at * 10 + edition).replace(/\d/g, (d) => 'bakitelomu'[+d]),
  ).join(' ');
const framed = (title: string, text: string) =>
  `<title>${title}</title><nav><a href="/">Tea House</a> ${prose('nav', 9)}</nav><main>${text}</main>`;
const page = (path: string, edition = 0): FakePage => ({
  body: framed(`Page ${numberOf(path)}`, prose(path, edition)),
  links: path === '/' ? PAGES : [],
});

type Site = (path: string, asked: number) => FakePage | undefined;

/** A folder with a crawl of 30 pages, and a way to run on it again while the site answers in another way. */
function crawled(first: Site = () => undefined) {
  const dir = scratch();
  function run(site: Site, options: RecrawlOptions = { all: true }, job = recrawl) {
    let asked = 0;
    const http = fakeWeb(({ url }) => {
      const path = url.slice(HOME.length - 1);
      if (path === '/robots.txt') return undefined;
      return { latency: 1, ...(site(path, asked++) ?? page(path)) };
    });
    const events: CrawlEvent[] = [];
    const pipeline = pipe(fetchPage(), savePage(), extractLinks());
    new TestScheduler(() => {}).run(() => {
      (job === crawl ? of(HOME) : EMPTY)
        .pipe(job(pipeline, { http, frontier: sqliteFrontier(dir), ...options }))
        .subscribe((event) => events.push(event));
    });
    const labels = events.map((event) =>
      event.type === 'failed' ? event.error.kind : event.type === 'fetched' ? event.change : 'skip',
    );
    return { events, asked, counts: Object.fromEntries(countEach(labels.map(String))) };
  }
  run(first, {}, crawl);
  const stored = () => ({
    files: savedPages(dir),
    rows: query(dir, 'SELECT url, status, file, location FROM urls WHERE id <= 30'),
    versions: query(dir, 'SELECT * FROM versions'),
  });
  return { run, stored };
}

const NOTICE = 'We are down for maintenance, and will be back soon.';
const LOGIN =
  '<form><label>Name <input></label><label>Password <input type=password></label></form>';

const OUTAGES: Record<string, Site> = {
  'a notice': () => ({ body: NOTICE }),
  'a blank page': () => ({}),
  'a notice in plain text': () => ({ body: NOTICE, headers: { 'content-type': 'text/plain' } }),
  'a notice that names the URL': (path) => ({ body: `Sorry, https://a.test${path} is away.` }),
  'a notice with a random reference': (_, asked) => ({
    body: `${NOTICE} Reference ${'qzxwvkjhgf'.replace(/./g, (_c, at) => 'qzxwvkj'[(asked * at + (asked >> 2)) % 7])} #${asked}`,
  }),
  "a notice in the site's frame, under each page's title": (path) => ({
    body: framed(`Page ${numberOf(path)}`, NOTICE),
  }),
  'a login form': () => ({ body: framed('Log in', LOGIN) }),
  'a login form, but for a public home page': (path) =>
    path === '/' ? undefined : { body: framed('Log in', LOGIN) },
  '404': () => ({ status: 404 }),
  "404, and the server's stock page at the root": (path) =>
    path === '/' ? { body: '<title>It works</title>Welcome to this server' } : { status: 404 },
  '301 to a parking page': (path) => ({ status: 301, redirect: `https://park.test/?from=${path}` }),
  '301 to a parking page with a session id': (_, asked) => ({
    status: 301,
    redirect: `https://park.test/lander?sid=x${asked}y`,
  }),
  '404, and a stock page with a link of its own': (path) =>
    path === '/'
      ? { body: '<title>It works</title>Read the', links: ['/manual'] }
      : { status: 404 },
  'a notice, but for a home page from a cache': (path) =>
    path === '/' ? undefined : { body: NOTICE },
  'the source of a script': () => ({
    body: '<?php',
    headers: { 'content-type': 'application/octet-stream' },
  }),
  '204': () => ({ status: 204 }),
  '302 to a notice': (path) => (path === '/away' ? { body: NOTICE } : { redirect: '/away' }),
  '301 to many places that all show one text': (path) =>
    path.startsWith('/away') ? { body: NOTICE } : { status: 301, redirect: `/away${path}` },
  'a notice, but for one page from a cache': (path) =>
    path === '/p5' ? undefined : { body: NOTICE },
};

test.each(Object.keys(OUTAGES))('%s everywhere is an outage, and every copy stays', (name) => {
  const { run, stored } = crawled();
  const before = stored();
  const { counts, asked } = run(OUTAGES[name]);
  expect(counts['site-wide']).toBeGreaterThanOrEqual(28);
  expect(stored()).toEqual(before);
  expect(asked).toBeLessThan(25);
  expect(run(() => undefined, {}).counts).toEqual({ unchanged: counts['site-wide'] });
});

test.each([1, 12, 29])('an outage that begins after %i pages costs no copy either', (good) => {
  const { run, stored } = crawled();
  const before = stored();
  const { counts } = run((_, asked) => (asked < good ? undefined : { status: 404 }));
  expect(counts).toEqual({ unchanged: good, 'site-wide': 30 - good });
  expect(stored()).toEqual(before);
});

test('when one page is due, pages that are not tell of the outage', () => {
  const { run } = crawled();
  const { counts, asked } = run(() => ({ status: 404 }), { all: true, maxPages: 1 });
  expect([counts, asked]).toEqual([{ 'site-wide': 1 }, 5]);
});

test('a URL that was missing does not become a page by showing the notice', () => {
  const { run, stored } = crawled((path) => (path === '/p0' ? { status: 404 } : undefined));
  const before = stored();
  expect(run(() => ({ body: NOTICE })).counts).toEqual({ 'site-wide': 30 });
  expect(stored()).toEqual(before);
  expect(run(() => undefined).counts).toEqual({ unchanged: 29, new: 1 });
});

test('a crawl that reads its pages again is guarded too', () => {
  const { run, stored } = crawled();
  const before = stored();
  expect(run(() => ({ body: NOTICE }), { assets: true }, crawl).counts).toEqual({
    'site-wide': 30,
  });
  expect(stored()).toEqual(before);
});

test('`force` takes it as real', () => {
  const { run } = crawled();
  expect(run(() => ({ status: 404 }), { all: true, force: true }).counts).toEqual({ gone: 30 });
});

const isAdvert = (path: string) => numberOf(path) >= 19;

test.each<[string, Site, object, number]>([
  ['ten adverts expire', (path) => (isAdvert(path) ? { status: 410 } : undefined), { gone: 10 }, 2],
  [
    'ten adverts turn into one text',
    (path) => (isAdvert(path) ? { body: framed('Expired', 'This advert has expired') } : undefined),
    { changed: 10 },
    2,
  ],
  [
    'all but the seed expire',
    (path) => (path === '/' ? undefined : { status: 404 }),
    { gone: 29 },
    4,
  ],
  [
    'one page amid others is gone',
    (path) => (path === '/p3' ? { status: 404 } : undefined),
    { gone: 1 },
    0,
  ],
  [
    'every page has new text of its own, and five are gone',
    (path) => (numberOf(path) % 6 === 1 ? { status: 404 } : page(path, 1)),
    { changed: 25, gone: 5 },
    2,
  ],
  [
    'every page moves to a working one',
    (path) =>
      path.startsWith('/new') ? page(path.slice(4)) : { status: 301, redirect: `/new${path}` },
    { gone: 30, new: 30 },
    10,
  ],
  [
    'every page moves to its place on another site',
    (path) => ({ status: 301, redirect: `https://b.test${path}` }),
    { gone: 30 },
    4,
  ],
  [
    'the frame of every page is new',
    (path) => ({ ...page(path), body: `<nav>${prose('nav', 8)}</nav><main>${prose(path)}</main>` }),
    {},
    2,
  ],
])('it is no outage when %s', (_, site, expected, mostControls) => {
  const { counts, asked, events } = crawled().run(site);
  expect(counts).toMatchObject(expected);
  expect(counts['site-wide']).toBeUndefined();
  expect(asked - events.filter(({ type }) => type !== 'skipped').length).toBeLessThanOrEqual(
    mostControls,
  );
});

test('nor when pages that differ only in a price all get the same one', () => {
  const priced =
    (price: (path: string) => number): Site =>
    (path) => ({
      body: `Tea costs ${price(path)}`,
      links: page(path).links,
    });
  expect(crawled(priced(numberOf)).run(priced(() => 99)).counts).toEqual({ changed: 30 });
});

test('nor on a site of two pages', () => {
  const { run } = crawled((path) => ({ ...page(path), links: ['/p0'] }));
  expect(run(() => ({ status: 404 }))).toMatchObject({ counts: { gone: 2 }, asked: 2 });
});

test('a watch goes through an outage without a change', () => {
  const { run, stored } = crawled();
  const before = stored();
  const isDown = () => asyncScheduler.now() > 15_000 && asyncScheduler.now() < 35_000;
  const { counts, events } = run(() => (isDown() ? { body: NOTICE } : undefined), {
    watch: true,
    minInterval: 10_000,
    maxInterval: 10_000,
    maxTime: 60_000,
  });
  expect(Object.keys(counts)).toEqual(['unchanged', 'site-wide']);
  expect(events.at(-1)).toMatchObject({ change: 'unchanged' });
  expect(stored()).toEqual(before);
});
