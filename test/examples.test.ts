import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { serveDemo } from '../examples/demo/server.js';
import { rxcrawl } from './support/cli.js';
import { example, linesOf } from './support/example.js';
import { PASSWORD, serveWithLogin } from './support/login-site.js';
import { scratch } from './support/scratch.js';
import { links, redirect, reply, serve } from './support/server.js';
import { crawlWeb } from './support/web.js';

const range = (length: number) => Array.from({ length }, (_, index) => index);

test('the demo crawls the bundled site and ends', async () => {
  const dir = join(scratch(), 'demo');
  await example('demo/main', ['--dir', dir]);
  const [status] = (await rxcrawl(['status', '--dir', dir, '--format', 'json'])).lines();
  expect(status).toMatchObject({ statuses: { 200: 13, 404: 1 }, skips: { robots: 1 }, queued: 0 });
});

test("the tutorial's program reads the records that its crawl has stored", async () => {
  const site = await serveDemo();
  onTestFinished(site.close);
  const lines = linesOf(await example('shop-program', [`${site.url}shop/`, scratch()]));
  expect(lines.slice(-3)).toEqual([
    "{ name: 'Sencha', price: 9.5 }",
    "{ name: 'Assam', price: 6 }",
    "{ name: 'Oolong', price: 12 }",
  ]);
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
