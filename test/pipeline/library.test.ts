import {
  crawl,
  extractLinks,
  extractText,
  fetchPage,
  follow,
  iterate,
  readCrawl,
  recrawl,
  replay,
  savePage,
  sqliteFrontier,
} from 'rxcrawl';
import { fakePage, fakeWeb } from 'rxcrawl/testing';
import {
  EMPTY,
  firstValueFrom,
  from,
  lastValueFrom,
  map,
  of,
  pipe,
  timer,
  toArray,
  type Observable,
} from 'rxjs';
import { describe, expect, test } from 'vitest';
import { PASSWORD, serveWithLogin } from '../support/login-site.js';
import { serveProxy } from '../support/proxy-server.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve } from '../support/server.js';
import { crawlWeb, filesIn } from '../support/web.js';

const all = <Value>(source: Observable<Value>) => lastValueFrom(source.pipe(toArray()));
const SITE = 'https://a.test/';

describe('login', () => {
  const loginAt = (origin: string, fields = {}) => ({
    url: `${origin}/login`,
    fields: { username: 'me', password: PASSWORD, ...fields },
  });

  test('leaves no secret in the folder, and keeps the delay', async () => {
    const site = await serveWithLogin({ '/': links('/a', '/b') }, [3]);
    const dir = scratch();
    const { outcomes } = await crawlWeb([site.origin], {
      login: loginAt(site.origin),
      frontier: sqliteFrontier(dir),
      delay: 50,
    });
    expect(outcomes).toEqual({ '/': 200, '/a': 200, '/b': 200 });
    expect(filesIn(dir).join()).not.toMatch(/s&same|s%26same|sid=/);
    const { requests } = site;
    expect(requests.at(-1)!.at - requests[0].at).toBeGreaterThan(45 * (requests.length - 1));
  });

  test.each([
    [{ password: 'wrong' }, /the form came back. Check the user name/],
    [{ password: '', passwd: PASSWORD }, /no field "passwd", but has username, password/],
  ])('that is refused ends the crawl after one try (%#)', async (fields, message) => {
    const site = await serveWithLogin({});
    const seeds = ['/a', '/b'].map((path) => site.origin + path);
    await expect(crawlWeb(seeds, { login: loginAt(site.origin, fields) })).rejects.toThrow(message);
    expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
  });

  test('fails a page that it does not open, and no other', async () => {
    const site = await serveWithLogin({
      '/': links('/admin', '/a'),
      '/admin': redirect('/login?next=/admin'),
    });
    const { outcomes } = await crawlWeb([site.origin], { login: loginAt(site.origin) });
    expect(outcomes).toEqual({ '/': 200, '/a': 200, '/admin': 'login' });
  });

  const FORM = '<form method=post><input name=username><input type=password name=password></form>';

  test.each([
    ['with the form', FORM, 1, /the form came back/],
    ['without it', 'Try again', 1, /the login opens no page/],
  ])(
    'that is refused on another page, %s, is not tried for each URL',
    async (_, body, tries, message) => {
      const http = fakeWeb(({ url, method }) => {
        if (method === 'POST') return { redirect: '/sorry' };
        if (url.endsWith('/login')) return { body: FORM };
        return url.endsWith('/sorry') ? { body } : { redirect: '/login' };
      });
      const seeds = Array.from({ length: 20 }, (_, index) => SITE + index);
      await expect(
        crawlWeb(seeds, { http, concurrency: 1, login: loginAt('https://a.test') }),
      ).rejects.toThrow(message);
      expect(http.requests.filter(({ method }) => method === 'POST')).toHaveLength(tries);
    },
  );

  test('knows its page by the query, where one script serves them all', async () => {
    const url = `${SITE}?action=login`;
    const http = fakeWeb({
      [url]: { body: FORM },
      [`POST ${url}`]: { redirect: '/?page=1' },
      [`${SITE}?page=1`]: { links: ['/?page=2', '/old'] },
      [`${SITE}?page=2`]: [{ redirect: '/?action=login&returnto=2' }, {}],
      [`${SITE}old`]: { redirect: '/?page=3' },
      [`${SITE}?page=3`]: {},
    });
    const { outcomes } = await crawlWeb([`${SITE}?page=1`], {
      http,
      login: { ...loginAt(''), url },
    });
    expect(outcomes).toEqual({ '/?page=1': 200, '/?page=2': 200, '/old': 302, '/?page=3': 200 });
  });

  test('sends no password to another domain', async () => {
    const http = fakeWeb({
      [`${SITE}login`]: {
        body: '<form action=https://b.test/><input type=password name=password></form>',
      },
    });
    await expect(crawlWeb([SITE], { http, login: loginAt('https://a.test') })).rejects.toThrow(
      /would send the password to https:..b.test/,
    );
  });
});

test('a list of proxies is taken in turn, each with connections of its own', async () => {
  const proxies = [await serveProxy(), await serveProxy()];
  const { origin } = await serve({ '/': links('/a', '/b') });
  await crawlWeb([origin], { proxy: proxies.map(({ address }) => address), concurrency: 1 });
  expect(proxies.map(({ seen }) => seen.map((line) => line.split('/').at(-1)))).toEqual([
    ['robots.txt', 'a'],
    ['', 'b'],
  ]);
});

test.each([
  [
    { headers: { Authorization: 'Bearer hush' } },
    /may not hold the header "authorization".*middleware/,
  ],
  [{ method: 'GET', json: {} }, /a GET has no body/],
  [{ json: {}, body: '' }, /only one of/],
  [{ body: { a: 1 } }, /text or bytes/],
  [{ form: 'a=1' }, /names and values/],
  [{ form: new FormData() }, /names and values/],
  [{ method: 'TRACE' }, /must be one of/],
])('a request that cannot be queued is refused (%#)', async (request, message) => {
  const pipeline = pipe(
    fetchPage(),
    follow(() => ({ url: '/b', ...request })),
  );
  await expect(
    all(of(SITE).pipe(crawl(pipeline, { http: fakeWeb({ [SITE]: {} }) }))),
  ).rejects.toThrow(message);
});

test('a folder is read and replayed, with its POSTs, which a recrawl leaves alone', async () => {
  const http = fakeWeb({
    [SITE]: { body: '<title>Home</title>' },
    [`POST ${SITE} 1`]: { body: '<title>One</title>' },
    [`POST ${SITE}`]: { body: '<title>Other</title>' },
  });
  const dir = scratch();
  const seeds = from([SITE, { url: SITE, json: 1 }, { url: SITE, json: 2, key: 'two', data: 2 }]);
  const saving = pipe(fetchPage(), savePage());
  await all(seeds.pipe(crawl(saving, { http, frontier: sqliteFrontier(dir) })));
  const recrawled = await all(
    EMPTY.pipe(recrawl(saving, { http, frontier: sqliteFrontier(dir), all: true })),
  );
  expect(recrawled.map(({ method }) => method)).toEqual([undefined]);

  const titles = pipe(
    extractText(),
    map(({ title, data }) => [title, data]),
  );
  const expected = [
    ['Home', undefined],
    ['One', undefined],
    ['Other', 2],
  ];
  expect(await all(readCrawl(dir).pipe(titles))).toEqual(expected);
  const replayed = await all(seeds.pipe(crawl(pipe(fetchPage(), titles), { http: replay(dir) })));
  expect(replayed.flatMap(({ results }) => results)).toEqual(expected);
  expect((await crawlWeb([`${SITE}new`], { http: replay(dir) })).outcomes).toEqual({
    '/new': 'not-stored',
  });
  expect(await all(readCrawl(dir).pipe(titles))).toEqual(expected);
});

test('the answers that POSTs are redirected to are kept apart, at one URL too', async () => {
  const http = fakeWeb({
    [`POST ${SITE}`]: { status: 303, redirect: '/results' },
    [`${SITE}results`]: [{ body: 'first' }, { body: 'second' }],
  });
  const frontier = scratch();
  const seeds = from([1, 2].map((q) => ({ url: SITE, form: { q, unset: undefined } })));
  const options = { http, concurrency: 1, frontier: sqliteFrontier(frontier) };
  await all(seeds.pipe(crawl(pipe(fetchPage(), savePage()), options)));
  expect(http.requests.flatMap(({ body }) => body ?? [])).toEqual(['q=1', 'q=2']);

  const text = map((page) => page.text());
  expect(await all(readCrawl(frontier).pipe(text))).toEqual(['first', 'second']);
  const replayed = await all(
    seeds.pipe(crawl(pipe(fetchPage(), text), { http: replay(frontier) })),
  );
  expect(new Set(replayed.map(({ result }) => result))).toEqual(new Set(['', 'first', 'second']));
});

test('an API that only takes POSTs is waited for on a resume', async () => {
  const frontier = sqliteFrontier(scratch());
  const run = (json: number, robots: object[]) => {
    const http = fakeWeb({ [`POST ${SITE}`]: {}, [`${SITE}robots.txt`]: robots });
    return all(of({ url: SITE, json }).pipe(crawl(fetchPage(), { http, frontier, retries: 0 })));
  };
  await run(1, [{}]);
  expect(await run(2, [{ error: 'refused' }, {}])).toMatchObject([{ status: 200 }]);
});

test('stripParams on a resume merges no tasks that have keys of their own', async () => {
  const options = { http: fakeWeb(() => ({})), frontier: sqliteFrontier(scratch()) };
  const pipeline = pipe(
    fetchPage(),
    follow(
      ({ depth }) =>
        depth === 0 && ['a', 'b'].map((key) => ({ url: `/?sid=${key}`, key, data: key })),
    ),
  );
  await all(of(SITE).pipe(crawl(pipeline, { ...options, maxPages: 1 })));
  const events = await all(of(SITE).pipe(crawl(pipeline, { ...options, stripParams: [/sid/] })));
  expect(events).toMatchObject(['a', 'b'].map((data) => ({ type: 'fetched', data })));
});

test.each([
  ['a promise of what next() gives', (next) => async (request) => next(request), 200],
  ['nothing', () => async () => undefined, 'pipeline'],
  ["fetch's own Response", () => async () => new Response('Tea'), 'pipeline'],
])('a middleware that gives %s', async (_, step, outcome) => {
  const { outcomes } = await crawlWeb([SITE], {
    http: fakeWeb({ [SITE]: {} }),
    middleware: [step],
  });
  expect(outcomes).toEqual({ '/': outcome });
});

test("iterate keeps to its reader's pace, and ends the crawl when the loop is left", async () => {
  const paths = Array.from({ length: 500 }, (_, index) => `/${index}`);
  const site = await serve({ '/': links(...paths), '*': reply(200) });
  let read = 0;
  for await (const _event of iterate(site.origin)) {
    await firstValueFrom(timer(10));
    if (++read === 30) break;
  }
  await firstValueFrom(timer(200));
  expect(site.paths().length).toBeLessThan(read + 30);
  await expect(iterate('ftp://a.test/').next()).rejects.toThrow(/not an http or https URL/);
});

test('fakePage tests one operator alone', async () => {
  const [page] = await all(
    of(fakePage({ url: `${SITE}docs/`, links: ['b'] })).pipe(savePage('unused'), extractLinks()),
  );
  expect(page).toMatchObject({ file: 'a.test/docs/index.html', links: [{ url: `${SITE}docs/b` }] });
});
