import {
  crawl,
  extractLinks,
  extractRecords,
  fetchAlso,
  fetchPage,
  follow,
  followLinks,
  memoryFrontier,
  recrawl,
  savePage,
  sqliteFrontier,
  when,
} from 'rxcrawl';
import { fakePage, fakeStore, fakeWeb, type FakePage } from 'rxcrawl/testing';
import { EMPTY, map, of, pipe } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { scratch } from '../test/support/scratch.js';

const HOME = 'https://a.test/';
const range = (length: number) => Array.from({ length }, (_, at) => at);
const virtually = (run) => new TestScheduler((a, b) => expect(a).toEqual(b)).run(run);

/** Runs jobs on one frontier, one after the other, against a site that the test may change. */
function shop(site: Record<string, FakePage>, pipeline, frontier = memoryFrontier()) {
  const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warnings.mockRestore());
  const scheduler = new TestScheduler(() => {});
  function run(job, seeds, options = {}) {
    const http = fakeWeb(({ url, headers }) => {
      const page = site[url.slice(HOME.length - 1)];
      const isSame = page?.headers?.etag && page.headers.etag === headers['if-none-match'];
      return page && { latency: 1, ...(isSame ? { status: 304 } : page) };
    });
    const events = [];
    scheduler.run(() => {
      seeds
        .pipe(job(pipeline, { http, frontier, retries: 0, ...options }))
        .subscribe((event) => events.push(event));
    });
    return {
      events,
      asked: http.requests.map(({ url }) => url.slice(HOME.length - 1)).slice(1),
      records: events.flatMap((event) => event.records ?? []),
      changes: events
        .flatMap((event) => event.recordChanges ?? [])
        .map(({ key, change, before, after }) => ({ key, change, before, after })),
    };
  }
  return {
    first: run(crawl, of(HOME)),
    again: (options) => run(recrawl, EMPTY, { all: true, ...options }),
    warned: () => warnings.mock.calls.map(([message]) => message),
  };
}

test('a listing leads to its items, with data and a referrer, and only those give records', () => {
  const { first } = shop(
    {
      '/': {
        body: '<li><a href=/item/1>Sencha</a></li><li><a href=/item/2>Assam</a></li><a href=/about></a>',
      },
      '/item/1': { body: '<b>9.5</b>' },
      '/item/2': { body: '<b>6</b>' },
    },
    pipe(
      fetchPage(),
      followLinks('li', (item) => ({ data: { name: item.text() } })),
      when(
        /item/g,
        extractRecords(({ $, data, referrer }) => ({ ...data, price: +$('b').text(), referrer })),
      ),
    ),
  );
  expect(first.asked).toEqual(['/', '/item/1', '/item/2']);
  expect(first.records).toEqual([
    { name: 'Sencha', price: 9.5, referrer: HOME },
    { name: 'Assam', price: 6, referrer: HOME },
  ]);
  expect(first.events.map(({ referrer }) => referrer)).toEqual([undefined, HOME, HOME]);
});

test('followLinks obeys <base>, passes over what is no page, and still requests no action', () => {
  const body = `<base href=/shop/><a href=a></a><a href="mailto:a@a.test"></a><a href=b data-method=delete></a>`;
  const { first } = shop({ '/': { body } }, pipe(fetchPage(), followLinks('a')));
  expect(first.asked).toEqual(['/', '/shop/a']);
  expect(first.events.at(-1)).toMatchObject({ url: `${HOME}shop/b`, reason: 'action' });
});

test('a test sees what an operator has queued on a fake page', () => {
  const page = fakePage({ body: '<a class=next href=/2></a><a href=/about></a>' });
  of(page)
    .pipe(
      followLinks('.next', () => ({ priority: 2 })),
      follow(() => '/api'),
    )
    .subscribe();
  expect(page.queued).toEqual([
    { url: 'https://example.test/2', priority: 2 },
    { url: 'https://example.test/api' },
  ]);
});

test('a record that the schema rejects fails its page, naming the field', () => {
  const schema = z.object({ price: z.coerce.number() });
  const { first } = shop(
    { '/': { body: '<b>7</b>', links: ['/odd'] }, '/odd': { body: '<b>ask us</b>' } },
    pipe(
      fetchPage(),
      extractLinks(),
      extractRecords(({ $ }) => ({ price: $('b').text() }), { schema }),
    ),
  );
  expect(first.records).toEqual([{ price: 7 }]);
  expect(first.events[1].error).toMatchObject({
    kind: 'invalid-record',
    message: expect.stringContaining('"price"'),
  });
});

describe('fetchAlso', () => {
  const priced = pipe(
    fetchPage(),
    savePage(),
    fetchAlso(() => '/price'),
    map(({ also }) => also.text()),
  );

  test('waits for the delay, is retried, and is saved with its page', () =>
    virtually(({ expectObservable, expectSubscriptions, flush }) => {
      const http = fakeWeb({
        [HOME]: { latency: 2 },
        [`${HOME}price`]: [
          { status: 500, latency: 1 },
          { json: 7, latency: 1 },
        ],
      });
      const store = fakeStore();
      const results = of(HOME).pipe(
        crawl(priced, { http, store, delay: 10 }),
        map((event) => event.result),
      );
      expectObservable(results).toBe('522ms (a|)', { a: '7' });
      expectSubscriptions(http.subscriptions(`${HOME}price`)).toBe(['20ms ^!', '521ms ^!']);
      flush();
      expect([...store.files.values()].map(String)).toEqual(['', '7']);
    }));

  test('fails the page where robots.txt forbids it', () =>
    virtually(({ expectObservable }) => {
      const http = fakeWeb({
        [HOME]: {},
        [`${HOME}robots.txt`]: { body: 'User-agent: *\nDisallow: /price' },
      });
      const kinds = of(HOME).pipe(
        crawl(priced, { http, store: fakeStore(), warn() {} }),
        map((event) => event.error.kind),
      );
      expectObservable(kinds).toBe('(a|)', { a: 'robots' });
    }));
});

test('a request with data wins over a plain link to the same URL', () => {
  const { first } = shop(
    { '/': { links: ['/a'] }, '/a': {} },
    pipe(
      fetchPage(),
      extractLinks(),
      follow(({ depth }) => depth === 0 && { url: '/a', data: 7 }),
    ),
  );
  expect(first.events.map(({ data }) => data)).toEqual([undefined, 7]);
});

test('a program is warned of a dead host, and of what the scope refuses', () => {
  expect(shop({ '/robots.txt': { error: 'refused' } }, undefined).warned()).toEqual([
    expect.stringMatching(/no URL could be fetched.*refused/),
  ]);
  const outside = pipe(
    fetchPage(),
    follow(() => 'https://b.test/api'),
  );
  expect(shop({ '/': {} }, outside).warned().at(-1)).toMatch(/b\.test.*outside the scope/);
});

describe.each([
  ['in memory', memoryFrontier],
  ['in a folder', () => sqliteFrontier(scratch())],
])('a recrawl %s', (_, frontier) => {
  const listing = (items: string[][], size = 2) =>
    Object.fromEntries(
      range(Math.ceil(items.length / size)).map((page) => [
        page ? `/page/${page}` : '/',
        {
          body: items
            .slice(page * size, (page + 1) * size)
            .map(([sku, price]) => `<li id=${sku}>${price}</li>`)
            .join(''),
          links: items.length > (page + 1) * size ? [`/page/${page + 1}`] : [],
        },
      ]),
    );
  const rows = (options) =>
    pipe(
      fetchPage(),
      extractLinks(),
      extractRecords(
        ({ $ }) =>
          $('li')
            .toArray()
            .map((li) => ({ sku: $(li).attr('id'), price: $(li).text() })),
        options,
      ),
    );
  const ITEMS = 'abcdef'.split('').map((sku, at) => [sku, `${at + 1}`]);
  const record = (sku: string, price: string) => ({ sku, price });

  test('tells what is new, changed and gone, and not what has moved', () => {
    const site = listing(ITEMS);
    const { again } = shop(site, rows({ key: 'sku' }), frontier());
    Object.assign(site, listing([['z', '9'], ['y', '8'], ['a', '1.5'], ...ITEMS.slice(2)]));
    expect(again().changes.sort((a, b) => a.key.localeCompare(b.key))).toEqual([
      { key: 'a', change: 'changed', before: record('a', '1'), after: record('a', '1.5') },
      { key: 'b', change: 'gone', before: record('b', '2') },
      { key: 'y', change: 'new', after: record('y', '8') },
      { key: 'z', change: 'new', after: record('z', '9') },
    ]);
    expect(again().changes).toEqual([]);
  });

  test('knows a record without a key by its content', () => {
    const site = listing(ITEMS);
    const { again } = shop(site, rows(), frontier());
    Object.assign(site, listing([['z', '9'], ...ITEMS]));
    expect(again().changes).toEqual([{ key: null, change: 'new', after: record('z', '9') }]);
  });

  test('calls no record gone while a page of its listing fails', () => {
    const site = listing(ITEMS);
    const { again } = shop(site, rows({ key: 'sku' }), frontier());
    const shifted = listing([['z', '9'], ...ITEMS.slice(0, 5)]);
    Object.assign(site, shifted, { '/page/1': { status: 500 } });
    expect(again().changes).toEqual([]);
    Object.assign(site, shifted);
    expect(
      again()
        .changes.map(({ key, change }) => `${key} ${change}`)
        .sort(),
    ).toEqual(['f gone', 'z new']);
  });

  const teas = (count: number, price: (at: number) => string) => ({
    '/': { links: range(count).map((at) => `/${at}`) },
    ...Object.fromEntries(
      range(count).map((at) => [
        `/${at}`,
        { body: `<h1>Tea ${at}</h1><p>A fine leaf from the hills of the east.</p>${price(at)}` },
      ]),
    ),
  });
  const details = pipe(
    fetchPage(),
    extractLinks(),
    when(
      /\d$/,
      extractRecords(({ $ }) => ({ name: $('h1').text(), price: Number($('b').text()) })),
    ),
  );

  test('keeps the records when most pages lose a field, until that is forced', () => {
    const site = teas(8, () => '<b>5</b>');
    const { again, warned } = shop(site, details, frontier());
    Object.assign(
      site,
      teas(8, () => '<i>5</i>'),
    );
    const broken = again();
    expect(broken.changes).toEqual([]);
    expect(broken.records.map(({ price }) => price)).toEqual(range(8).map(() => 5));
    expect(warned()).toEqual([
      expect.stringMatching(/8 pages have lost the field "price", such as https/),
    ]);
    expect(again({ all: false, force: true }).changes).toHaveLength(8);
  });

  test('and also when only one of those pages is asked for at first', () => {
    const site = teas(30, () => '<b>5</b>');
    const { again } = shop(site, details, frontier());
    Object.assign(
      site,
      teas(30, () => ''),
    );
    for (const _ of range(3)) expect(again({ maxPages: 3 }).changes).toEqual([]);
    Object.assign(
      site,
      teas(30, () => '<b>5</b>'),
    );
    expect(again().changes).toEqual([]);
  });

  test('and also when the site is mended in the middle of a run', () => {
    const site = teas(8, () => '<b>5</b>');
    const { again } = shop(site, details, frontier());
    const [good, bad] = [{ ...site }, teas(8, () => '<i>5</i>')];
    Object.assign(site, bad);
    again();
    let visits = 0;
    Object.defineProperty(Object.assign(site, good), '/0', {
      get: () => (visits++ ? good : bad)['/0'],
    });
    expect(again().changes).toEqual([]);
    expect(visits).toBe(2);
  });

  test('records a field that goes empty on fewer pages', () => {
    const site = teas(8, () => '<b>5</b>');
    const { again } = shop(site, details, frontier());
    Object.assign(
      site,
      teas(8, (at) => (at < 4 ? '' : '<b>5</b>')),
    );
    expect(again().changes.map(({ change, after }) => [change, after.price])).toEqual(
      range(4).map(() => ['changed', 0]),
    );
  });

  test("gives a page its link's newest data, in one visit", () => {
    const site = { '/': { body: '<a href=/1>Sencha</a>' }, '/1': { body: '9' } };
    const named = pipe(
      fetchPage(),
      followLinks('a', (link) => ({ data: link.text() })),
      when(
        /1/,
        extractRecords((page) => ({ name: page.data, price: page.text() })),
      ),
    );
    const { again } = shop(site, named, frontier());
    Object.assign(site, { '/': { body: '<a href=/1>Gyokuro</a>' }, '/1': { body: '12' } });
    const { asked, changes } = again();
    expect(asked).toEqual(['/', '/1']);
    expect(changes).toMatchObject([{ after: { name: 'Gyokuro', price: '12' } }]);
  });
});

test('a pipeline gets the saved copy for a 304, so what it fetches beside the page is fresh', () => {
  const site = { '/': { body: '<h1>Sencha</h1>', headers: { etag: 'a' } }, '/price': { json: 9 } };
  const priced = pipe(
    fetchPage(),
    fetchAlso(() => '/price'),
    savePage(),
    extractRecords(({ $, also }) => ({ name: $('h1').text(), price: JSON.parse(also.text()) })),
  );
  const { again } = shop(site, priced, sqliteFrontier(scratch()));
  site['/price'] = { json: 10 };
  const { events, changes } = again();
  expect(events).toMatchObject([{ status: 304, change: 'unchanged' }]);
  expect(changes).toMatchObject([{ after: { name: 'Sencha', price: 10 } }]);
  site['/price'] = { json: 11 };
  const throughMiddleware = again({ middleware: [(next) => next] });
  expect(throughMiddleware.changes).toMatchObject([{ after: { name: 'Sencha', price: 11 } }]);
});
