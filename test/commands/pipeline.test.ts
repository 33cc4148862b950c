import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  crawl,
  extractLinks,
  fetchPage,
  readRecords,
  replay,
  savePage,
  sqliteFrontier,
} from 'rxcrawl';
import { lastValueFrom, of, pipe, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { rxcrawl, start } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve } from '../support/server.js';
import { fieldsIn, shopAndFile } from '../support/shop.js';

const SHOP = ['--pipeline', 'shop.ts'];

test('a file gives each record once through kills, and again from the saved pages', async () => {
  const shop = await shopAndFile(10);
  const { cwd, all } = shop;
  const args = ['crawl', shop.origin, ...SHOP, '--format', 'jsonl'];
  for (let kills = 0; kills < 2; kills++) {
    const { child, done } = start(args, { cwd });
    let requests = 0;
    shop.onRequest = () => ++requests === 90 && child.kill('SIGKILL');
    expect((await done).code).toBe(null);
  }
  const last = await rxcrawl(args, { cwd });
  expect(last.code).toBe(0);
  expect(fieldsIn(last)).toEqual(all);
  expect(fieldsIn(await rxcrawl(['export', '--records'], { cwd }))).toEqual(all);
  expect(await lastValueFrom(readRecords(join(cwd, 'crawl')).pipe(toArray()))).toHaveLength(100);

  const asked = shop.requests.length;
  expect(fieldsIn(await rxcrawl(['export', '--records', ...SHOP], { cwd }))).toEqual(all);
  expect(shop.requests).toHaveLength(asked);
  const csv = await rxcrawl(['crawl', ...SHOP, '--format', 'csv'], { cwd });
  expect(csv.stdout.split(/\r?\n/).slice(0, 2)).toEqual([
    'url,name,price',
    `${shop.origin}/0.html,Tea0,0.5`,
  ]);
});

test('records that the schema rejects leave the old ones, and the last line names the field', async () => {
  const shop = await shopAndFile(1);
  const run = (...args: string[]) => rxcrawl(args, { cwd: shop.cwd });
  await run('crawl', shop.origin, ...SHOP);
  shop.priceOf = () => 'on request';
  const { code, stderr } = await run('recrawl', '--all', ...SHOP);
  expect(code).toBe(3);
  expect(stderr).toMatch(/Not done: .*invalid-record.*html: .*field "price".*--pipeline shop.ts/);
  expect(fieldsIn(await run('export', '--records'))).toEqual(shop.all);
});

test('`get` prints the records of one page, and the links that it would queue', async () => {
  const { origin, cwd, paths } = await shopAndFile(2);
  const listing = await rxcrawl(['get', origin, ...SHOP], { cwd });
  expect(listing.lines()).toHaveLength(12);
  expect(listing.lines().at(-1)).toEqual({ queues: `${origin}/list/1` });
  expect((await rxcrawl(['get', `${origin}/3.html`, ...SHOP], { cwd })).lines()).toEqual([
    { url: `${origin}/3.html`, fields: { name: 'Tea3', price: 3.5 } },
  ]);
  expect(paths()).toEqual(['/', '/3.html', '/prices/Tea3']);
});

const HEAD =
  "import { extractLinks, fetchPage } from 'rxcrawl';\nimport { map, pipe } from 'rxjs';\n";

test.each([
  ['export default pipe(fetchPage(),,);', 2, /own.ts, line 3: /],
  ['\nexport default pipe(fetchPages());', 2, /own.ts, line 4: fetchPages is not defined/],
  ["import { no } from 'rxcrawl';\nexport default no();", 2, /line 4: no is not a function/],
  ['export const pipeline = fetchPage();', 2, /own.ts must export its pipeline/],
  ['export default () => pipe(fetchPage());', 2, /own.ts is no operator/],
  ['export const options = { dept: 1 };\nexport default fetchPage();', 2, /no option "dept"/],
  [
    'export default pipe(\nfetchPage(),\nmap((page: any) => page.no.field));',
    3,
    /own.ts, line 5: Cannot read/,
  ],
])('a fault in %j is named', async (source, code, message) => {
  const [{ origin }, cwd] = [await serve({ '/': 'Tea' }), scratch()];
  writeFileSync(join(cwd, 'own.ts'), HEAD + source);
  const ran = await rxcrawl(['crawl', origin, '--pipeline', 'own.ts'], { cwd });
  expect(ran.stderr).toMatch(message);
  expect(ran.code).toBe(code);
});

test("a file's seeds and options hold, unless the command line says otherwise", async () => {
  const site = await serve({ '/': links('/a', '/B', '/c'), '*': 'Tea' });
  const cwd = scratch();
  writeFileSync(
    join(cwd, 'own.js'),
    `${HEAD}export const seeds = [{ url: '${site.origin}', data: 1 }];
    export const options = { exclude: [/b$/i], userAgent: 'file', headers: { 'x-from': 'file' } };
    export default pipe(fetchPage(), extractLinks());`,
  );
  expect(
    (await rxcrawl(['crawl', '--pipeline', 'own.js', '--user-agent', 'typed'], { cwd })).code,
  ).toBe(0);
  expect(site.paths().sort()).toEqual(['/', '/a', '/c']);
  expect(site.requests.at(-1)!.headers).toMatchObject({ 'user-agent': 'typed', 'x-from': 'file' });
});

test("the commands fetch into a program's folder only with a pipeline, and keep its manners", async () => {
  const pages = { '/': links('/a'), '*': 'Tea' };
  const [site, dir] = [await serve(pages), scratch()];
  const options = { frontier: sqliteFrontier(dir), exclude: [/PRIVATE/i], userAgent: 'mine' };
  await lastValueFrom(
    of(site.origin).pipe(crawl(pipe(fetchPage(), savePage(), extractLinks()), options)),
  );
  const asked = site.requests.length;
  for (const command of [
    ['crawl', '--retry-failed'],
    ['recrawl', '--all'],
  ]) {
    const { code, stderr } = await rxcrawl([...command, '-o', dir]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('--pipeline FILE')]);
  }
  expect(site.requests).toHaveLength(asked);

  pages['/'] = links('/a', '/private', '/new');
  expect((await rxcrawl(['recrawl', '--all', '--pipeline', 'default', '-o', dir])).code).toBe(0);
  expect(new Set(site.paths())).toEqual(new Set(['/', '/a', '/new']));
  expect(site.requests.at(-1)!.headers['user-agent']).toBe('mine');
});

test('with --key, an item that two listings show is one record, and a lost field exits 3', async () => {
  let tag = 'b';
  const paths = ['/1', '/2', '/3', '/4', '/5', '/6'];
  const item = (sku: string) => `<li><i>${sku}</i><${tag}>5</${tag}></li>`;
  const { origin } = await serve({
    '/': links(...paths),
    '*': (request, response) => reply(200, item(request.url!) + item('all'))(request, response),
  });
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  const flags = ['--each', 'li', '--select', 'sku=i', '--select', 'price=b', '--key', 'sku'];
  const { stdout } = await run('crawl', origin, ...flags, '--format', 'csv');
  expect(stdout.trim().split('\n')).toHaveLength(8);
  const before = (await run('export', '--records')).lines();
  expect(before).toHaveLength(7);

  tag = 'em';
  for (const more of [['--all'], []]) {
    const { code, stderr } = await run('recrawl', ...more);
    expect([code, stderr]).toEqual([
      3,
      expect.stringMatching(/6 pages have lost the field "price", such as .*--force/),
    ]);
  }
  expect((await run('export', '--records')).lines()).toEqual(before);
  expect((await run('recrawl', '--force')).code).toBe(0);
  expect((await run('export', '--records')).lines()[0].fields).toEqual({ sku: ['/1'], price: [] });
});

test('a replay answers robots.txt as it was, and waits for nothing', async () => {
  const { origin } = await serve({
    '/robots.txt': reply(200, 'User-agent: *\nDisallow: /private'),
    '/': links('/private', '/busy'),
    '/busy': reply(503, '', { 'retry-after': '3000' }),
  });
  const dir = scratch();
  await rxcrawl(['crawl', origin, '-o', dir, '--retries', '0']);
  const events = await lastValueFrom(of(origin).pipe(crawl({ http: replay(dir) }), toArray()));
  expect(events.map((event) => event.status ?? event.reason)).toEqual([200, 'robots', 503]);
});

test("a file's own modules get zod too, and a fault in one is shown with its line", async () => {
  const [{ origin }, cwd] = [await serve({ '/': '<h1>Tea</h1>', '/bad': '<p>No</p>' }), scratch()];
  writeFileSync(
    join(cwd, 'read.ts'),
    `import { extractRecords } from 'rxcrawl';
    import { z } from 'zod/v4';
    export const read = extractRecords(
      ({ $ }) => ({ name: $('h1')[0]!.name }),
      { schema: z.object({ name: z.string() }), key: 'sku' },
    );`,
  );
  writeFileSync(
    join(cwd, 'own.ts'),
    `${HEAD}import { read } from './read.js';\nexport default pipe(fetchPage(), read);`,
  );
  const get = (url: string) => start(['get', url, '--pipeline', 'own.ts'], { cwd }).done;
  expect(await get(origin)).toMatchObject({
    stdout: expect.stringContaining('"fields":{"name":"h1"}'),
    stderr: expect.stringContaining('the key "sku" is no field'),
  });
  expect((await get(`${origin}/bad`)).stderr).toMatch(/: read.ts, line 4: Cannot read/);
});
