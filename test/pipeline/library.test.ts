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
