import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve, type Handler } from '../support/server.js';
import { crawlSite } from '../support/web.js';

const meta = (content: string) => `<meta http-equiv="Refresh" content="${content}">`;
const header = (refresh: string) => reply(200, 'Moved', { refresh });
const ARTICLE = `<p>${'Glazes melt in the kiln. '.repeat(20)}`;

test.each([
  ['a header', header('0; url=/new/')],
  ['a meta tag', meta('0;URL=/new/#top')],
  ['a second of delay, and a base', `<base href=/new/>${meta("1; url='./'")}`],
  [
    'a stub with a script',
    `<script>location = '/new/'</script><noscript>${meta('0;/new/')}</noscript>`,
  ],
])('%s forwards a seed, with its scope and depth', async (_name, page) => {
  const routes = { '/old/': page, '/new/': links('a'), '/new/a': links('b') };
  const { server, events, outcomes } = await crawlSite(routes, { depth: 1, maxPages: 2 }, '/old/');
  expect(outcomes).toEqual({ '/old/': 200, '/new/': 200, '/new/a': 200, '/new/b': 'depth' });
  expect(events.slice(0, 2)).toMatchObject([
    { location: `${server.origin}/new/` },
    { depth: 0, redirects: [`${server.origin}/old/`] },
  ]);
});

test.each([
  ['a slow header', header('5; url=/next'), ['/next']],
  ['a slow meta tag', meta('2; url=/next'), ['/next']],
  [
    'a fallback on a real page',
    `<noscript>${meta('0; url=/next')}</noscript>${ARTICLE}`,
    ['/next'],
  ],
  ['a reload', meta('0; url=/#top'), []],
  ['a hand-over to an app', meta('0; url=app://open'), []],
  ['a comment', `<!-- ${meta('0; url=/next')} -->`, []],
])('%s forwards nowhere', async (_name, page, linked) => {
  const { events, outcomes } = await crawlSite({ '/': page }, { depth: 0 });
  expect(events[0]).toMatchObject({ status: 200, location: undefined });
  expect(Object.keys(outcomes)).toEqual(['/', ...linked]);
});

test('pages that forward in a circle are a loop', async () => {
  const { outcomes } = await crawlSite({ '/': meta('0;/a'), '/a': header('0;/') });
  expect(Object.values(outcomes)).toContain('redirect-loop');
});

test('a forwarding page stands for its target in every command', async () => {
  const tagged =
    (html: string): Handler =>
    (request, response) =>
      reply(request.headers['if-none-match'] ? 304 : 200, html, { etag: '"1"' })(request, response);
  const { origin } = await serve({
    '/': links('/old#glazes', '/older', '/lost'),
    '/old': tagged(`${meta('0; url=/new')}<title>Moved</title><p>Moved`),
    '/older': header('0; url=/old#own'),
    '/lost': header('0; url=/gone'),
    '/new': `<title>New</title><h1 id=glazes>Glazes</h1><a name=own></a>${ARTICLE}`,
  });
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  const pathsIn = (text: string) => [
    ...new Set(
      text
        .split(origin)
        .slice(1)
        .map((rest) => /^[\w/]*/.exec(rest)![0]),
    ),
  ];

  expect((await run('get', `${origin}/older`)).stdout).toContain('<title>New');
  const report = JSON.parse((await run('check', origin, '--format', 'json')).stdout);
  const broken = report.links.filter(({ verdict }) => verdict === 'broken').map(({ url }) => url);
  expect(pathsIn(broken.join()).sort()).toEqual(['/gone', '/lost']);

  await run('crawl', origin);
  await run('recrawl', '--all');
  expect((await run('search', 'moved', '--format', 'json')).stdout).not.toContain(origin);
  expect((await run('export')).lines().map(({ url }) => url)).toEqual([
    `${origin}/`,
    `${origin}/new`,
  ]);
  expect(pathsIn((await run('export', '--format', 'sitemap')).stdout)).toEqual(['/', '/new']);

  await run('export', '--format', 'mirror', '--to', 'site');
  const copy = (name: string) =>
    readFileSync(join(cwd, 'site', origin.slice(7).replace(':', '+'), name), 'utf8');
  expect(copy('index.html')).toMatch(/"new~.html#glazes".*"new~.html#own"/s);
  expect(copy('older~.html')).toContain('url=new~.html#own');

  await run('export', '--format', 'warc', '--to', 'site.warc.gz');
  const warc = gunzipSync(readFileSync(join(cwd, 'site.warc.gz'))).toString();
  expect(warc).toContain(meta('0; url=/new'));
  expect(warc).not.toContain('rxcrawl-forwards-to');
});

test('a forwarding page leads on through a recrawl that fails', async () => {
  const routes = { '/': header('0; url=/new'), '/new': ARTICLE };
  const { origin } = await serve(routes);
  const cwd = scratch();
  await rxcrawl(['crawl', origin, '--retries', '0'], { cwd });
  routes['/'] = reply(500);
  await rxcrawl(['recrawl', '--all'], { cwd });
  await rxcrawl(['export', '--format', 'mirror', '--to', 'site'], { cwd });
  expect(readFileSync(join(cwd, 'site/index.html'), 'utf8')).toContain('/new~.html');
});
