import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { rxcrawl } from './support/cli.js';
import { example, linesOf } from './support/example.js';
import { PASSWORD, serveWithLogin } from './support/login-site.js';
import { scratch } from './support/scratch.js';
import { links, redirect, reply, serve } from './support/server.js';
import { crawlWeb } from './support/web.js';

const range = (length: number) => Array.from({ length }, (_, index) => index);

test('the scraping example prints each product', async () => {
  const { stdout } = await example('scrape-fields');
  expect(stdout.trim().split('\n').sort()).toEqual([
    '{"name":"Assam","price":"€6.00"}',
    '{"name":"Oolong","price":"€12.00"}',
    '{"name":"Sencha","price":"€9.50"}',
  ]);
});

test('the demo crawls the bundled site and ends', async () => {
  const dir = join(scratch(), 'demo');
  await example('demo/main', ['--dir', dir]);
  const [status] = (await rxcrawl(['status', '--dir', dir, '--format', 'json'])).lines();
  expect(status).toMatchObject({ statuses: { 200: 13, 404: 1 }, skips: { robots: 1 }, queued: 0 });
});

test('a shop is scraped whole, each product once, through five kills', async () => {
  let onRequest = () => {};
  const { origin } = await serve({
    '*'(request, response) {
      onRequest();
      const [, kind, number] = request.url!.split('/');
      const n = Number(number ?? 0);
      if (kind === 'go') return redirect(`/item/${n}`)(request, response);
      if (kind === 'item')
        return reply(200, `<h1>Tea ${n}</h1><p class=price>${n}.5`)(request, response);
      const items = range(20).map(
        (i) => `<a href=/go/${20 * n + i} data-sku=s${20 * n + i}>Buy</a>`,
      );
      return reply(
        200,
        `<h1>Shelf ${n}</h1>${items.join('')}${n < 9 ? `<a rel=next href=/list/${n + 1}>` : ''}`,
      )(request, response);
    },
  });
  const dir = scratch();
  for (let kills = 0; kills < 5; kills++) {
    const running = example('shop-records', [origin, dir]);
    let requests = 0;
    onRequest = () => ++requests === 60 && running.child.kill('SIGKILL');
    await expect(running).rejects.toMatchObject({ signal: 'SIGKILL' });
  }
  await example('shop-records', [origin, dir]);

  const stored = readdirSync(join(dir, 'products')).map((name) =>
    JSON.parse(readFileSync(join(dir, 'products', name), 'utf8')),
  );
  expect(stored.sort((a, b) => a.price - b.price)).toEqual(
    range(200).map((n) => ({
      sku: `s${n}`,
      shelf: `Shelf ${Math.floor(n / 20)}`,
      name: `Tea ${n}`,
      price: n + 0.5,
    })),
  );
});

test('a session that ends twice costs three logins and no page', async () => {
  const paths = range(39).map((n) => `/p${n}`);
  const pages = Object.fromEntries(paths.map((path) => [path, `<title>${path}</title>`]));
  const site = await serveWithLogin(
    { '/': `<title>/</title>${links(...paths)}`, ...pages },
    [15, 15],
  );
  const titles = linesOf(await example('form-login', [site.origin, 'me'], { PASSWORD }));
  expect(titles.sort()).toEqual(['/', ...paths].sort());
  expect(site.state.logins).toBe(3);
});

test('a cursor is followed to its end, past expired tokens and a rate limit', async () => {
  let [tokens, uses, calls, busyUntil, early] = [0, 0, 0, 0, 0];
  const { origin } = await serve({
    async '/token'(request, response) {
      uses = 0;
      response.end(JSON.parse(await text(request)).secret === 'hush' ? `t${++tokens}` : '');
    },
    async '/api'(request, response) {
      if (performance.now() < busyUntil) early++;
      if (request.headers.authorization !== `Bearer t${tokens}` || uses >= 4)
        return reply(401)(request, response);
      if (++calls === 6) {
        busyUntil = performance.now() + 950;
        return reply(429, '', { 'retry-after': '1' })(request, response);
      }
      uses++;
      const at = Number(JSON.parse(await text(request)).cursor);
      response.end(
        JSON.stringify({ items: [`a${at}`, `b${at}`], cursor: at < 9 ? `${at + 1}` : null }),
      );
    },
  });
  const items = linesOf(await example('cursor-api', [`${origin}/api`], { SECRET: 'hush' }));
  expect(items).toEqual(range(10).flatMap((at) => [`a${at}`, `b${at}`]));
  expect({ tokens, early }).toEqual({ tokens: 3, early: 0 });
});

test("a focused crawl needs a quarter of breadth-first's requests, and resumes in order", async () => {
  // A tree with six links a page. A page's last link keeps its topic if that is tea; the root's does too.
  const isTea = (path: string) => /^\/5[45]*$/.test(path);
  const words = (path: string) => (isTea(path) ? 'green tea leaves' : 'league results');
  const site = await serve({
    '*'(request, response) {
      const path = request.url!;
      const children =
        path.length < (isTea(path) ? 8 : 5) ? range(6).map((n) => `${path}${n}`) : [];
      const anchors = children.map((child) => `<a href=${child}>${words(child)}</a>`);
      reply(
        200,
        `<title>${words(path)}</title><p>All about ${words(path)}, at some length.</p><nav>${anchors.join(' ')}</nav>`,
      )(request, response);
    },
  });
  const pathsOf = async (dir: string, count: number) =>
    linesOf(await example('focused-crawl', [site.origin, dir, `${count}`])).map(
      (url) => new URL(url).pathname,
    );
  const requestsFor50 = (paths: string[]) => paths.indexOf(paths.filter(isTea)[49]) + 1;

  const whole = await pathsOf(scratch(), 50);
  expect(whole.length).toBeGreaterThanOrEqual(50);
  expect(whole.every(isTea)).toBe(true);
  const focused = site.paths();
  const maxPages = 4 * requestsFor50(focused) - 1;
  await crawlWeb([site.origin], { maxPages });
  const breadthFirst = site.paths().slice(focused.length);
  expect(breadthFirst).toHaveLength(maxPages);
  expect(breadthFirst.filter(isTea).length).toBeLessThan(50);

  const dir = scratch();
  const resumed = [...(await pathsOf(dir, 5)), ...(await pathsOf(dir, 45))];
  expect(resumed.slice(0, 50)).toEqual(whole.slice(0, 50));
});

test('a stored crawl is replayed with no request', async () => {
  const site = await serve({
    '/': `<h1>Home</h1>${links('/old', '/gone')}`,
    '/old': redirect('/new'),
    '/new': '<h1>New</h1>',
  });
  const dir = scratch();
  await rxcrawl(['crawl', site.origin, '--dir', dir]);
  const asked = site.requests.length;
  expect(linesOf(await example('replay-offline', [site.origin, dir]))).toEqual([
    '{"path":"/","heading":"Home"}',
    '{"path":"/new","heading":"New"}',
  ]);
  expect(site.requests).toHaveLength(asked);
});
