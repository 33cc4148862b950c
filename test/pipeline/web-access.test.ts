import { writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, it } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { serveProxy } from '../support/proxy-server.js';
import { listen } from '../support/raw-server.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Route } from '../support/server.js';
import { serveTls } from '../support/tls-server.js';
import { crawlSite, crawlWeb, filesIn, outcomesOf } from '../support/web.js';

const withLogin = (url: string, login: string) => url.replace('//', `//${login}@`);
const portOf = (origin: string) => new URL(origin).port;

describe('secrets', () => {
  it('go to the seed’s site alone, are kept nowhere, and are needed to carry on', async () => {
    const other = await serve({ '*': '' }, '127.0.0.2');
    const site = await serve({
      '/': reply(200, links('away', 'in', `${other.origin}/linked`), { 'set-cookie': 's=SECRET1' }),
      '/away': redirect(`${other.origin}/moved`),
      '/in': '',
    });
    const cookies = join(scratch(), 'cookies.txt');
    writeFileSync(cookies, '127.0.0.1\tFALSE\t/\tFALSE\t0\tf\tSECRET2\n');
    const proxy = await serveProxy({ login: 'p:SECRET5' });
    const dir = scratch();
    const seed = withLogin(site.origin, 'u:SECRET3');
    const given = ['--cookies', cookies, '-H', 'X-Key: SECRET4'];
    const run = await rxcrawl(['crawl', seed, '-o', dir, '--scope', 'all', ...given]);
    expect(run.code).toBe(0);
    expect(site.requests.find(({ path }) => path === '/in')?.headers).toMatchObject({
      authorization: `Basic ${btoa('u:SECRET3')}`,
      cookie: 'f=SECRET2; s=SECRET1',
      'x-key': 'SECRET4',
    });
    expect(other.paths().sort()).toEqual(['/linked', '/moved']);

    const proxied = scratch();
    const second = await rxcrawl([
      'crawl',
      seed,
      '-o',
      proxied,
      '--format',
      'jsonl',
      '--proxy',
      `http://p:SECRET5@${proxy.address}`,
      ...given,
    ]);
    expect(outcomesOf(second.lines(), site.origin)['/in']).toBe(200);
    expect(proxy.seen).toContain(`GET ${site.origin}/in`);

    const kept = [
      JSON.stringify([other.requests, run, second]),
      ...filesIn(dir),
      ...filesIn(proxied),
    ].join();
    for (const secret of ['SECRET', btoa('u:SECRET3'), btoa('p:SECRET5')])
      expect(kept.includes(secret), secret).toBe(false);

    const later = await rxcrawl(['crawl', '-o', dir]);
    expect(later).toMatchObject({ code: 2, stderr: expect.stringMatching(/credentials/) });
  });

  it('never go from https down to http', async () => {
    const plain: IncomingHttpHeaders[] = [];
    const secure: IncomingHttpHeaders[] = [];
    // One site has one port in its URL, so a proxy stands in for ports 80 and 443.
    const tls = await serveTls(({ url, headers }, response) => {
      secure.push(headers);
      response.writeHead(url === '/' ? 302 : 404, { location: 'http://site.test/down' }).end();
    });
    const proxy = createServer(({ headers }, response) => {
      plain.push(headers);
      response.end();
    }).on('connect', (_request, socket) => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(tls.port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    const { outcomes } = await crawlWeb(['https://u:SECRET@site.test/'], {
      proxy: `http://127.0.0.1:${(await listen(proxy)).port}`,
      resolve: async () => ['127.0.0.1'],
      insecure: true,
      headers: { 'X-Key': 'SECRET' },
    });
    expect(outcomes).toEqual({ '/': 302, 'http://site.test/down': 200 });
    expect(secure.at(-1)).toMatchObject({ 'x-key': 'SECRET', authorization: expect.any(String) });
    expect(plain.flatMap((headers) => headers.authorization ?? headers['x-key'] ?? [])).toEqual([]);
  });
});

describe('connections', () => {
  it('need a good certificate, unless insecure', async () => {
    const { origin } = await serveTls((_request, response) => response.end());
    const { events } = await crawlWeb([`${origin}/`]);
    expect(events).toMatchObject([{ error: { kind: 'tls', cause: { remedy: 'insecure' } } }]);
    expect((await crawlWeb([`${origin}/`], { insecure: true })).outcomes).toEqual({ '/': 200 });
  });

  it('follow the proxy variables', async () => {
    const [plain, exempt, proxy] = [
      await serve({ '/': '' }),
      await serve({ '/': '' }, '127.0.0.2'),
      await serveProxy(),
    ];
    const tls = await serveTls((_request, response) => response.end());
    const env = { http_proxy: proxy.address, https_proxy: proxy.address, no_proxy: '127.0.0.2' };
    const seeds = [plain.origin, exempt.origin, tls.origin];
    const run = await rxcrawl(
      ['crawl', ...seeds, '-o', scratch(), '--insecure', '--no-robots', '--format', 'jsonl'],
      { env },
    );
    expect(run.lines().map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(proxy.seen.sort()).toEqual([`CONNECT 127.0.0.1:${tls.port}`, `GET ${plain.origin}/`]);
  });

  it.each([
    [false, 'private-address'],
    [true, 200],
  ])('from a public seed to private addresses: allowPrivate %s', async (allowPrivate, outcome) => {
    const inner = await serve({});
    const named = `http://inner.test:${portOf(inner.origin)}`;
    const targets = [`${inner.origin}/linked`, `${named}/linked`, `${named}/moved`];
    // The public address is only classified: this proxy answers every request itself.
    const proxy = await serve({
      'http://public.test/': links(targets[0]!, targets[1]!, 'r'),
      'http://public.test/r': redirect(targets[2]!),
      '*': '',
    });
    const { outcomes } = await crawlWeb(['http://public.test/'], {
      proxy: proxy.origin,
      resolve: async (name) => [name === 'public.test' ? '93.184.216.34' : '127.0.0.1'],
      scope: 'all',
      allowPrivate,
    });
    expect(targets.map((url) => outcomes[url])).toEqual([outcome, outcome, outcome]);
    expect(proxy.paths().some((url) => !url.includes('public.test'))).toBe(allowPrivate);
  });
});

it('takes assets from outside the prefix, from styles, and from named hosts only', async () => {
  const [cdn, ads] = [await serve({ '*': '' }, '127.0.0.2'), await serve({}, '127.0.0.3')];
  const routes: Record<string, Route> = {
    '/docs/': `<link rel=stylesheet href=/s/a.css><img src=${cdn.origin}/i.png><img src=${ads.origin}/i.png>`,
    '/s/a.css': file('text/css', '@import "b.css"; p { background: url(../bg.png) }'),
    '/s/b.css': file('text/css', '@font-face { src: url("f.woff2") }'),
  };
  const options = { assets: true, assetHosts: [/127\.0\.0\.2/] };
  const { server } = await crawlSite(routes, options, '/docs/');
  expect(server.paths().sort()).toEqual([
    '/bg.png',
    '/docs/',
    '/s/a.css',
    '/s/b.css',
    '/s/f.woff2',
  ]);
  expect([cdn.paths(), ads.requests]).toEqual([['/i.png'], []]);
  expect((await crawlSite(routes, {}, '/docs/')).server.paths()).toEqual(['/docs/']);
});

it('records noindex and obeys nofollow, from tags and headers', async () => {
  const { origin } = await serve({
    '/': links('tag', 'header'),
    '/tag': `<meta name=robots content=noindex>${links('followed')}`,
    '/header': reply(200, links('left'), { 'x-robots-tag': 'noindex, nofollow' }),
  });
  const dir = scratch();
  const run = await rxcrawl(['crawl', origin, '-o', dir, '--format', 'jsonl']);
  expect(outcomesOf(run.lines(), origin)).toMatchObject({ '/followed': 404, '/left': 'nofollow' });
  const db = new DatabaseSync(join(dir, 'crawl.db'));
  const rows = db.prepare('SELECT url FROM urls WHERE noindex ORDER BY url').all();
  db.close();
  expect(rows).toEqual([{ url: `${origin}/header` }, { url: `${origin}/tag` }]);
});
