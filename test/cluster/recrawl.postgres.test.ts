import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { withCluster } from '../../src/cluster/database/crawls.js';
import { begin, rxcrawl } from '../support/cli.js';
import { changesIn, contentsOf } from '../support/cluster-chaos.js';
import { query } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve, type Handler, type Route } from '../support/server.js';
import { newDatabase } from '../support/shared.js';
import { BY_SKU, listing } from '../support/watched-shop.js';

const database = await newDatabase();

const MAKE_DUE = `UPDATE rxcrawl.urls SET due_at = 0, dates = jsonb_set(dates::jsonb, '{plan,dueAt}', '0') WHERE url = $1`;
const makeDue = (url: string) =>
  withCluster({ url: database, name: '' }, (pool) => pool.query(MAKE_DUE, [url]));

const changesOf = (dir: string, ...flags: string[]) =>
  rxcrawl(['changes', '--all-pages', '--format', 'jsonl', '-o', dir, ...flags]).then(changesIn);

const article = (text: string) => `<title>Page</title><main><h1>Heading</h1><p>${text}</p></main>`;
const tagged =
  (body: string): Handler =>
  (request, response) => {
    const etag = `"${createHash('md5').update(body).digest('hex')}"`;
    const isCurrent = request.headers['if-none-match'] === etag;
    reply(isCurrent ? 304 : 200, isCurrent ? '' : body, { etag })(request, response);
  };
const articles = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`/${at}`, article(`Words of page ${at}.`)]),
  );

/** One site, crawled on a cluster and on one machine. */
async function crawled(routes: Record<string, Route>, ...flags: string[]) {
  if (!routes['*']) routes['/'] = links(...Object.keys(routes));
  const site = await serve(routes);
  const [pulled, alone] = [scratch(), scratch()];
  const place = ['--cluster', database, '--name', site.origin];
  const both = (...args: string[]) =>
    Promise.all([place, ['-o', alone]].map((where) => rxcrawl([...args, ...where])));
  const pull = () => rxcrawl(['pull', ...place, '-o', pulled]);
  async function agreed(...more: string[]) {
    const { code, stderr } = await pull();
    expect(code, stderr).toBe(0);
    expect(contentsOf(pulled)).toEqual(contentsOf(alone));
    const changes = await changesOf(pulled, ...more);
    expect(changes).toEqual(await changesOf(alone, ...more));
    return changes;
  }
  expect(await both('crawl', site.origin, ...flags)).toMatchObject([{ code: 0 }, { code: 0 }]);
  site.requests.length = 0;
  return { site, place, pulled, alone, both, pull, agreed };
}

test('a recrawl asks conditionally, keeps copies, and is pulled with the changes of one machine', async () => {
  const routes = {
    ...articles(4),
    '/tagged': tagged(article('One.')),
    '/same': tagged(article('Same.')),
  };
  const { site, place, pulled, alone, both, agreed } = await crawled(routes);
  expect((await rxcrawl(['recrawl', ...place])).stderr).toContain(
    'Nothing is due. The next page is due in',
  );
  expect(site.requests).toEqual([]);

  Object.assign(routes, {
    '/0': article(`Other words. ${links('/new')}`),
    '/1': reply(404),
    '/2': reply(500),
    '/new': article('Fresh.'),
    '/tagged': tagged(article('Two.')),
  });
  const [shared] = await both('recrawl', '--all', '--retries', '0');
  expect(shared.stderr).toContain('1 new, 2 changed, 3 unchanged, 1 gone');
  expect(site.requests.filter(({ path }) => path === '/same')).toMatchObject(
    [0, 1].map(() => ({ headers: { 'if-none-match': expect.any(String) } })),
  );
  routes['/tagged'] = tagged(article('Three.'));
  await both('recrawl', '--all', '--retries', '0');
  expect(await agreed()).toHaveLength(5);
  // The visits of the two runs were not equally far apart.
  const sql = 'SELECT ln(due_at - checked_at) AS wait FROM plans JOIN urls USING (id) ORDER BY url';
  expect(query(pulled, sql)).toEqual(
    query(alone, sql).map(({ wait }) => ({ wait: expect.closeTo(wait, 1) })),
  );
});

test('an outage costs no copy, and --force takes it as real', async () => {
  const routes = articles(8);
  const { both, agreed } = await crawled(routes);
  for (const path of Object.keys(routes)) routes[path] = article('We are down for maintenance.');
  const outage = { code: 3, stderr: expect.stringContaining('looks like an outage') };
  expect(await both('recrawl', '--all')).toMatchObject([outage, outage]);
  expect(await agreed()).toEqual([]);
  await both('recrawl', '--all', '--force');
  expect(await agreed()).toHaveLength(9);
});

test('records that move along a listing have not changed', async () => {
  const shop = { items: Array.from({ length: 9 }, (_, at) => [`T${at}`, '1']) };
  const { both, agreed } = await crawled({ '*': listing(shop) }, ...BY_SKU);
  shop.items[4][1] = '2';
  shop.items.unshift(['N', '1']);
  await both('recrawl', '--all');
  shop.items.splice(2, 1);
  await both('recrawl', '--all');
  expect(await agreed('--records')).toHaveLength(3);
});

test('a page with data goes after the page that gave it that, due or not', async () => {
  const pipeline = join(scratch(), 'prices.mjs');
  writeFileSync(
    pipeline,
    `import { extractRecords, fetchPage, follow, savePage, when } from 'rxcrawl';
    import { pipe } from 'rxjs';
    export default pipe(fetchPage(), savePage(),
      follow(({ $, url, data }) => $('a').length > 0 && { url: new URL($('a').attr('href'), url).href, data: data ?? $('a').text() }),
      when(/tea$/, extractRecords(({ $, data }) => ({ name: $('p').text(), price: data }))));`,
  );
  const routes = { '*': reply(404) };
  const sell = (name: string, price: number) =>
    Object.assign(routes, {
      '/': `<a href="/shelf">${price}</a>`,
      '/shelf': '<a href="/tea">Tea</a>',
      '/tea': article(name),
    });
  const { site, place, pulled, both, pull, agreed } = await crawled(
    sell('Sencha', 1),
    '--pipeline',
    pipeline,
  );
  sell('Matcha', 2);
  await both('recrawl', '--all', '--pipeline', pipeline);
  expect(await agreed('--records')).toEqual([
    expect.stringContaining('"after":{"name":"Matcha","price":"2"}'),
  ]);

  sell('Bancha', 3);
  site.requests.length = 0;
  await makeDue(`${site.origin}/tea`);
  await rxcrawl(['recrawl', '--pipeline', pipeline, ...place]);
  // The guard against outages then asks for the home page again.
  expect(site.paths()).toEqual(['/', '/shelf', '/tea', '/']);
  await pull();
  expect(await changesOf(pulled, '--records')).toHaveLength(2);

  // Pages that a budget left waiting are not kept out of the next run's choice.
  await makeDue(`${site.origin}/tea`);
  await rxcrawl(['recrawl', '--max-pages', '1', '--pipeline', pipeline, ...place]);
  site.requests.length = 0;
  await rxcrawl(['recrawl', '--pipeline', pipeline, ...place]);
  expect(site.paths()).toEqual(['/', '/shelf', '/tea']);
});

test('a site that has changed under the scraper keeps its records, and the pull says so', async () => {
  const shop = { items: Array.from({ length: 18 }, (_, at) => [`T${at}`, '1']), priceTag: 'i' };
  const { place, pull, pulled } = await crawled({ '*': listing(shop) }, ...BY_SKU);
  shop.priceTag = 'em';
  await rxcrawl(['recrawl', '--all', ...place]);
  expect(await pull()).toMatchObject({ code: 3, stderr: expect.stringContaining('"price"') });
  expect(await changesOf(pulled, '--records')).toEqual([]);
  await rxcrawl(['recrawl', '--all', '--force', ...place]);
  expect(await pull()).toMatchObject({ code: 0 });
  expect(await changesOf(pulled, '--records')).toHaveLength(18);
});

test('a worker that joins a running --all shares it, and a crawl is refused meanwhile', async () => {
  const routes = articles(6);
  const { site, place } = await crawled(routes);
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  routes['/5'] = (request, response) =>
    opened.then(() => reply(200, articles(6)['/5'])(request, response));
  const first = rxcrawl(['recrawl', '--all', ...place]);
  await vi.waitFor(() => expect(site.paths()).toHaveLength(7), 20_000);
  const second = rxcrawl(['recrawl', '--all', ...place]);
  const workers = async () =>
    JSON.parse((await rxcrawl(['status', ...place, '--format', 'json'])).stdout).workers;
  await vi.waitFor(async () => expect(await workers()).toHaveLength(3), 20_000);
  expect(await rxcrawl(['crawl', ...place])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('a recrawl of it is running'),
  });
  open();
  expect(await Promise.all([first, second])).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(site.paths()).toHaveLength(7);
});

test("--max-pages is a recrawl's own, and what a limited crawl left queued waits for the next crawl", async () => {
  const { site, place } = await crawled(articles(9), '--max-pages', '6');
  const asked = async (...args: string[]) => {
    site.requests.length = 0;
    expect(await rxcrawl([...args, ...place])).toMatchObject({ code: 0 });
    return site.paths().length;
  };
  expect(await asked('recrawl', '--all', '--max-pages', '2')).toBe(2);
  expect(await asked('recrawl', '--all')).toBe(6);
  expect(await asked('crawl')).toBe(0);
  expect(await asked('crawl', '--max-pages', '100')).toBe(4);
});

test('a page is fetched in the run in which its sitemap announces a change', async () => {
  const routes = articles(2);
  const sitemap =
    (day: string): Handler =>
    (request, response) =>
      file(
        'application/xml',
        `<urlset><url><loc>http://${request.headers.host}/0</loc><lastmod>${day}</lastmod></url></urlset>`,
      )(request, response);
  routes['*'] = reply(404);
  Object.assign(routes, { '/': links('/0', '/1'), '/sitemap.xml': sitemap('2020-01-01') });
  const { site, place } = await crawled(routes, '--sitemap');
  routes['/sitemap.xml'] = sitemap('2021-01-01');
  await rxcrawl(['recrawl', '--min-interval', '1ms', ...place]);
  expect(site.paths()).toEqual(['/sitemap.xml', '/0']);
});

test('a watch goes on, and asks for the rest of a listing before a record counts as gone', async () => {
  const shop = { items: Array.from({ length: 7 }, (_, at) => [`T${at}`, '1']) };
  const { site, place, pull, pulled } = await crawled({ '*': listing(shop) }, ...BY_SKU);
  const { child, done } = begin(['recrawl', '--watch', '--max-interval', '1s', ...place]);
  await vi.waitFor(() => expect(site.paths()).toHaveLength(3), 20_000);
  await sleep(100);
  shop.items.unshift(['N', '1']);
  await vi.waitFor(
    async () => {
      await pull();
      expect(await changesOf(pulled, '--records')).toEqual([expect.stringContaining('"key":"N"')]);
    },
    { timeout: 20_000, interval: 500 },
  );
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
});
