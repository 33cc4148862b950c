import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { rawHead, serveRaw } from '../support/raw-server.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve, type Handler } from '../support/server.js';
import { crawlSite, crawlWeb, filesIn, outcomesOf } from '../support/web.js';

const MB = 2 ** 20;
const gzipped = (body: Buffer) => reply(200, body, { 'content-encoding': 'gzip' });
const long = randomBytes(200_000).toString('hex');
const packed = gzipSync(long);

describe('bodies', () => {
  it('are decoded by their meta tag, and saved untouched', async () => {
    const bytes = Buffer.from('<meta charset=gb2312>\xd6\xd0\xce\xc4', 'latin1');
    const { events, dir } = await crawlSite({ '/': file('text/html', bytes) });
    expect(events).toMatchObject([{ result: '<meta charset=gb2312>中文' }]);
    expect(filesIn(dir)).toEqual([bytes]);
  });

  const flood: Handler = (_request, response) => {
    const pour = () => response.write(Buffer.alloc(MB));
    response.on('drain', pour);
    pour();
  };
  const drip: Handler = (_request, response) => {
    const timer = setInterval(() => response.write('x'), 20);
    response.on('close', () => clearInterval(timer));
  };
  const bomb = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MB))));

  it.each([
    ['never end, fast', flood, 'too-large', 30_000],
    ['never end, slowly', drip, 'timeout', 300],
    ['unpack to 1 GB', gzipped(bomb), 'too-large', 30_000],
  ])('fail if they %s', async (_name, handler, kind, timeout) => {
    const options = { maxSize: 8 * MB, timeout, retries: 0, robots: false };
    const { outcomes, dir } = await crawlSite({ '/': handler }, options);
    expect(outcomes).toEqual({ '/': kind });
    expect(filesIn(dir)).toEqual([]);
  });

  it.each<[string, Handler]>([
    [
      'the length',
      ({ socket }) =>
        socket.end(`${rawHead('200 OK', 'Content-Type: text/html', 'Content-Length: 8')}half`),
    ],
    ['a gzip stream', gzipped(packed.subarray(0, packed.length / 2))],
  ])('leave the older copy when half of %s comes', async (_name, broken) => {
    const routes: Record<string, string | Handler> = { '/': 'old' };
    const { server, dir } = await crawlSite(routes);
    routes['/'] = broken;
    const { outcomes } = await crawlWeb([`${server.origin}/`], { retries: 0 }, dir);
    expect(outcomes).toEqual({ '/': 'truncated' });
    expect(filesIn(dir).map(String)).toEqual(['old']);
  });

  it.each(['\n', '\0\0', '<!-- cached -->', 'junk'.repeat(100_000)])(
    'may have junk after their gzip (%#)',
    async (junk) => {
      const withJunk = (body: Buffer) => gzipped(Buffer.concat([body, Buffer.from(junk)]));
      const { events } = await crawlSite({
        '/': withJunk(gzipSync(links('a'))),
        '/a': withJunk(packed),
      });
      expect(events.map(({ results }) => results[0])).toEqual([links('a'), long]);
    },
  );

  it.each([
    ['a wrong checksum', [packed.subarray(0, -8), Buffer.from('checksum and junk')]],
    ['half of a second member', [packed, packed.subarray(0, 100)]],
  ])('fail on gzip with %s', async (_name, parts) => {
    const { events } = await crawlSite({ '/': gzipped(Buffer.concat(parts)) }, { retries: 0 });
    expect(events).toMatchObject([{ type: 'failed' }]);
  });

  it('stream into the crawl folder when large, and leave nothing else', async () => {
    const body = randomBytes(12 * MB);
    const { origin } = await serve({ '/': file('application/pdf', body) });
    const dir = scratch();
    const run = await rxcrawl(['crawl', origin, '-o', dir, '--format', 'jsonl'], {
      env: { TMPDIR: `${dir}/absent` },
    });
    expect(run.lines()).toMatchObject([
      { bytes: body.length, file: expect.stringMatching(/pdf$/) },
    ]);
    const large = filesIn(dir).filter(({ length }) => length > MB);
    expect(large.map((saved) => saved.equals(body))).toEqual([true]);
  });
});

it.each([
  ['seconds', () => ({ 'retry-after': '1' })],
  [
    'a date',
    (now = Date.now()) => ({
      date: new Date(now).toUTCString(),
      'retry-after': new Date(now + 1000).toUTCString(),
    }),
  ],
])('pauses one host for a Retry-After in %s', async (_name, headers) => {
  let asked = 0;
  const busy = await serve({
    '/': (request, response) =>
      (asked++ ? reply(200) : reply(429, '', headers()))(request, response),
  });
  const other = await serve({ '/': links('a'), '/a': links('b'), '/b': '' }, '127.0.0.2');
  const { outcomes } = await crawlWeb([`${busy.origin}/`, `${other.origin}/`], { concurrency: 1 });
  expect(Object.values(outcomes)).toEqual([200, 200, 200, 200]);
  const [, refused, retried] = busy.requests;
  expect(retried!.at - refused!.at).toBeGreaterThan(990);
  expect(other.requests.at(-1)!.at).toBeLessThan(retried!.at);
});

it('keeps the delay when a kept-alive socket is reset', async () => {
  let asked = 0;
  const once: Handler = (request, response) =>
    asked++ ? response.end() : request.socket.resetAndDestroy();
  const { outcomes, server } = await crawlSite({ '/': once }, { delay: 200 });
  expect(outcomes).toEqual({ '/': 200 });
  const [, reset, again] = server.requests;
  expect(again!.at - reset!.at).toBeGreaterThan(190);
});

it('reads a sitemap index, gzip packed or not, text and a bare &', async () => {
  const routes: Record<string, string | Handler> = { '*': '' };
  const { origin } = await serve(routes);
  const list = (root: string, item: string, ...paths: string[]) =>
    `<${root}>${paths.map((path) => `<${item}><loc>${origin}${path}</loc></${item}>`).join('')}</${root}>`;
  Object.assign(routes, {
    '/robots.txt': file('text/plain', `Sitemap: ${origin}/sitemap-index.xml`),
    '/sitemap-index.xml': file(
      'text/xml',
      list('sitemapindex', 'sitemap', '/1.xml.gz', '/2.xml.gz', '/3.txt'),
    ),
    '/1.xml.gz': file('application/gzip', list('urlset', 'url', '/a?x=1&y=2')),
    '/2.xml.gz': file('application/gzip', gzipSync(list('urlset', 'url', '/b'))),
    '/3.txt': file('text/plain', `${origin}/c\n`),
  });
  const listed = { '/a?x=1&y=2': 200, '/b': 200, '/c': 200 };
  expect((await crawlWeb([`${origin}/`], { sitemap: true })).outcomes).toMatchObject(listed);
  expect((await crawlWeb([`${origin}/sitemap-index.xml`])).outcomes).toMatchObject(listed);
  expect((await crawlWeb([`${origin}/`])).outcomes).toEqual({ '/': 200 });
});

it('ends by itself on a site made of faults, with the right outcome for each', async () => {
  const ok = (body: string, ...headers: string[]) =>
    rawHead('200 OK', 'Content-Type: text/html', `Content-Length: ${body.length}`, ...headers) +
    body;
  const moved = (...places: string[]) =>
    rawHead('302 Found', 'Content-Length: 0', ...places.map((place) => `Location: ${place}`));
  const chunked = rawHead('200 OK', 'Transfer-Encoding: chunked', 'Connection: close');
  const used = new WeakSet<object>();
  const server = await serveRaw(async (socket, request) => {
    const path = request.split(' ')[1]!;
    const isReused = used.has(socket);
    used.add(socket);
    if (path === '/stale' && isReused) return socket.resetAndDestroy();
    for (const piece of site[path]?.[0] ?? [ok('fine')]) {
      socket.write(piece, 'latin1');
      if (path === '/split') await sleep(10);
    }
    return path === '/split' && socket.end();
  });
  const login = server.origin.replace('//', '//user:hunter2@');
  const site: Record<string, [string[], number | string]> = {
    '/stale': [[ok('fine')], 200],
    '/to-login': [[moved(`${login}/in`)], 302],
    '/silent': [[], 'timeout'],
    '/upgrade': [[rawHead('101 Go', 'Connection: upgrade', 'Upgrade: websocket')], 'bad-response'],
    '/large': [[`${chunked}200000\r\n${'x'.repeat(2 * MB)}`], 'too-large'],
    '/half-gzip': [[ok(packed.toString('latin1', 0, 999), 'Content-Encoding: gzip')], 'truncated'],
    '/surplus': [[`${ok('declared')} surplus`], 200],
    '/split': [[`${chunked}5\r\nsplit\r\n0`, '\r', '\n\r', '\n'], 200],
    '/unread': [[rawHead('200 OK', `Content-Length: ${9 * MB}`)], 'too-large'],
    '/utf8': [[moved('/caf\xc3\xa9')], 302],
    '/two-places': [[moved('/a', '/b')], 'bad-response'],
    '/big-headers': [[ok('fine', `X: ${'x'.repeat(40_000)}`)], 200],
  };
  const many = Array.from({ length: 20 }, (_, n) => `/${n}`);
  site['/'] = [[ok(links(...Object.keys(site), ...many, `${login}/linked`))], 200];

  const dir = scratch();
  const flags = '--format jsonl --timeout 1s --retries 0 --max-size 1mb'.split(' ');
  const run = await rxcrawl(['crawl', server.origin, '-o', dir, ...flags]);
  expect(run.code).toBe(0);
  expect(outcomesOf(run.lines(), server.origin)).toEqual({
    ...Object.fromEntries(Object.entries(site).map(([path, [, outcome]]) => [path, outcome])),
    ...Object.fromEntries([...many, '/in', '/linked', '/caf%C3%A9'].map((path) => [path, 200])),
  });
  expect(filesIn(dir).map(String)).toEqual(expect.arrayContaining(['declared', 'split']));
  expect(run.stdout + run.stderr).not.toMatch(/hunter2|Warning/);
});
