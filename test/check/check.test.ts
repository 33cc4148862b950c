import { describe, expect, test } from 'vitest';
import { checkSite } from '../support/check.js';
import { file, links, redirect, reply, serve, type Handler } from '../support/server.js';

const png = file('image/png', 'png');

test('checks all that pages and styles name, but no hints and no other schemes', async () => {
  const { verdicts } = await checkSite({
    '/': `<link rel=stylesheet href=/s.css><link rel=preconnect href=/hint><script src=/j.js></script>
      <img src=/a.png srcset="/b.png 2x"><video src=/v.mp4 poster=/p.png></video>
      <p style="background: url(/c.png)">${links('mailto:a@b.test', 'tel:1', 'http://host]')}`,
    '/s.css': file('text/css', '@import "t.css";'),
    '/t.css': file('text/css', 'p { background: url(d.png) }'),
    '/a.png': png,
  });
  const missing = ['/j.js', '/b.png', '/v.mp4', '/p.png', '/c.png', '/d.png'];
  expect(verdicts).toEqual({
    ...Object.fromEntries(['/', '/s.css', '/t.css', '/a.png'].map((path) => [path, 'ok'])),
    ...Object.fromEntries(missing.map((path) => [path, 'broken status'])),
    'http://host]': 'broken invalid-url',
  });
});

test('a URL is requested once, and a problem lists every referrer', async () => {
  const modified = 'Tue, 01 Sep 2026 10:00:00 GMT';
  const { server, resultOf, methodsOf } = await checkSite({
    '/': '<a href=/b>b</a><img src=/i.png alt=Logo>\r\n<a href="/gone#x">Q &amp;\n <b>A</b></a>',
    '/b': '\n\n<a href=/gon%65><img src=/i.png alt=Picture></a><a href=/>home</a>',
    '/i.png': reply(200, 'png', {
      'content-type': 'image/png',
      'content-length': 3,
      'last-modified': modified,
    }),
  });
  expect(['/', '/b', '/gone', '/gon%65', '/i.png'].map(methodsOf).join()).toBe('GET,GET,GET,,HEAD');
  expect(resultOf('/gone')).toMatchObject({
    status: 404,
    statusText: 'Not Found',
    referrers: [
      { url: `${server.origin}/`, line: 2, text: 'Q & A' },
      { url: `${server.origin}/b`, line: 3, text: 'Picture' },
    ],
  });
  expect(resultOf('/i.png')).toMatchObject({
    contentType: 'image/png',
    contentLength: 3,
    lastModified: modified,
    referrers: [{ line: 1, text: 'Logo' }],
  });
});

describe('HEAD', () => {
  test.each<[string, Handler]>([
    ...[304, 400, 403, 404, 405, 500, 501, 503].map((code): [string, Handler] => [
      `answers ${code}`,
      reply(code),
    ]),
    ['is reset', (request) => request.socket.destroy()],
    ['gets no answer', () => {}],
    ['gets garbage', (request) => request.socket.end('nonsense\r\n\r\n')],
    ['is redirected nowhere', reply(302)],
    ['is redirected to itself', redirect('/i.png')],
    ['is redirected to an error page', redirect('/error.png')],
  ])('%s, and GET works: ok', async (_name, head) => {
    const route: Handler = (request, response) =>
      (request.method === 'HEAD' ? head : png)(request, response);
    const { resultOf, methodsOf } = await checkSite(
      { '/': '<img src=/i.png>', '/i.png': route },
      { timeout: 1000 },
    );
    expect(resultOf('/i.png')).toMatchObject({ verdict: 'ok', status: 200, redirects: [] });
    expect(methodsOf('/i.png').filter((method) => method === 'GET')).toHaveLength(1);
  });

  test('a GET does not wait for a body that has no links', async () => {
    const endless: Handler = (request, response) =>
      request.method === 'HEAD'
        ? response.writeHead(405).end()
        : response.writeHead(200, { 'content-type': 'video/mp4' }).write('never ends');
    const { verdicts } = await checkSite(
      { '/': links('/v.mp4', '/stream'), '*': endless },
      { timeout: 2000, maxPages: 9 },
    );
    expect(verdicts).toEqual({ '/': 'ok', '/v.mp4': 'ok', '/stream': 'ok' });
  });

  test('a page with the name of a file is still read', async () => {
    const { verdicts } = await checkSite({ '/': links('/node.js'), '/node.js': links('/gone') });
    expect(verdicts['/gone']).toBe('broken status');
  });
});

describe('other sites', () => {
  test('are checked and not crawled; their refusals are blocked, ours broken', async () => {
    const codes = [401, 403, 429, 999];
    const other = await serve(
      {
        ...Object.fromEntries(codes.map((code) => [`/${code}`, reply(code)])),
        '/page': links('/deeper'),
        '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /private'),
      },
      '127.0.0.2',
    );
    const paths = [...codes, 'page', 'private', 'gone'].map((path) => `${other.origin}/${path}`);
    const { verdicts } = await checkSite({ '/': links(...paths, '/403'), '/403': reply(403) });
    expect([...paths, '/403'].map((path) => verdicts[path])).toEqual([
      ...codes.map(() => 'blocked status'),
      'ok',
      'blocked robots',
      'broken status',
      'broken status',
    ]);
    expect(other.paths().filter((path) => /deeper|private|probe/.test(path))).toEqual([]);
  });

  test.each<[string, Handler]>([
    ['answers 500', reply(500)],
    ['is reset', (request) => request.socket.destroy()],
  ])('a robots.txt that %s there hides no status', async (_name, robots) => {
    const other = await serve({ '/robots.txt': robots, '/': 'here' }, '127.0.0.2');
    const { verdicts } = await checkSite({ '/': links(`${other.origin}/`) });
    expect(verdicts[`${other.origin}/`]).toBe('ok');
  });

  test('external: false asks nothing of them, by link, redirect or robots.txt', async () => {
    const other = await serve({ '*': 'here' }, '127.0.0.2');
    const { verdicts } = await checkSite(
      {
        '/': `${links(`${other.origin}/a`, '/out')}<img src="${other.origin}/i.png">`,
        '/robots.txt': redirect(`${other.origin}/robots.txt`),
        '*': redirect(`${other.origin}/b`),
      },
      { external: false, sitemap: true },
    );
    expect(other.requests).toEqual([]);
    for (const url of [`${other.origin}/a`, `${other.origin}/i.png`, '/out']) {
      expect(verdicts[url]).toBe('skipped external');
    }
  });
});

test('fragments follow the HTML standard, through redirects too', async () => {
  const found = ['id', 'name', 'caf%C3%A9', 'café', 'a%20b', '', 'TOP', ':~:text=x', 'id:~:text=x'];
  const lost = ['ID', 'input', 'comment', 'template'];
  const { verdicts, resultOf } = await checkSite({
    '/': links(
      ...[...found, ...lost, '/route', '!route'].map((fragment) => `/p#${fragment}`),
      '/old#id',
      '/old#gone',
      '/own#gone',
      '/f.pdf#page=2',
      '#self',
    ),
    '/p': `<p id=id><a name=name></a><p id="caf&eacute;"><p id="a b"><input name=input>
      <!-- <p id=comment> --><template><p id=template></template>`,
    '/old': redirect('/p'),
    '/own': redirect('/p#id'),
    '/f.pdf': file('application/pdf', '%PDF'),
  });
  const broken = [...lost.map((fragment) => `/p#${fragment}`), '/old#gone', '/#self'];
  expect(verdicts).toEqual({
    ...Object.fromEntries(['/', '/p', '/old', '/own', '/f.pdf'].map((path) => [path, 'ok'])),
    ...Object.fromEntries(broken.map((path) => [path, 'broken fragment'])),
    '/p#/route': 'skipped route',
    '/p#!route': 'skipped route',
  });
  expect(resultOf('/p#ID').referrers).toMatchObject([{ line: found.length + 1 }]);
});

test('redirects: the chain is kept, a permanent one warns, a bad end is broken', async () => {
  const { server, verdicts, resultOf } = await checkSite({
    '/': `${links('/moved', '/away', '/loop', '/app')}<img src=/dead.png><img src=/loop.png>`,
    '/moved': redirect('/away', 301),
    '/away': redirect('/'),
    '/loop': redirect('/loop.png'),
    '/loop.png': redirect('/loop'),
    '/dead.png': redirect('/gone.png', 308),
    '/app': redirect('mailto:a@b.test'),
  });
  expect(verdicts).toEqual({
    '/': 'ok',
    '/moved': 'ok',
    '/away': 'ok',
    '/loop': 'broken redirect-loop',
    '/loop.png': 'broken redirect-loop',
    '/dead.png': 'broken status',
    '/app': 'skipped scheme',
  });
  expect(resultOf('/moved')).toMatchObject({
    redirects: [{ status: 301, location: `${server.origin}/away` }, { status: 302 }],
    warnings: [{ kind: 'permanent-redirect' }],
  });
  expect(resultOf('/away').warnings).toEqual([]);
});

const apology = reply(200, '<title>Sorry</title><p>No such page');
test.each<[string, Handler, string[]]>([
  ['answers 404', reply(404), []],
  ['answers 200', apology, ['/', '/gone']],
  ['redirects home', redirect('/'), ['/', '/gone']],
  [
    'adds a slash, then answers 200',
    (request, response) =>
      (request.url!.endsWith('/') ? apology : redirect(`${request.url}/`))(request, response),
    ['/', '/gone'],
  ],
])('soft 404s on a site that %s for any path', async (_name, fallback, warned) => {
  const { results, verdicts } = await checkSite({
    '/': links('/real', '/gone'),
    '/real': '<title>Real</title><p>Text',
    '*': fallback,
  });
  expect(Object.keys(verdicts)).toEqual(['/', '/real', '/gone']);
  const soft = results.filter(({ warnings }) => warnings.some(({ kind }) => kind === 'soft-404'));
  expect(soft.map(({ url }) => new URL(url).pathname)).toEqual(warned);
});

test('nofollow, in a link, a meta tag or a header, hides nothing', async () => {
  const { verdicts } = await checkSite({
    '/': reply(200, '<a rel=nofollow href=/a>a</a>', { 'x-robots-tag': 'noindex, nofollow' }),
    '/a': `<meta name=robots content=nofollow>${links('/b')}`,
    '/b': links('/gone'),
  });
  expect(verdicts['/gone']).toBe('broken status');
});

test('what lies past the depth or the prefix is checked but not read', async () => {
  const { verdicts } = await checkSite(
    {
      '/d/': links('a', '/out', 'skip'),
      '/d/a': links('b', 'gone'),
      '/d/b': links('unseen'),
      '/out': links('/d/unseen'),
    },
    { depth: 1, exclude: [/skip/] },
    '/d/',
  );
  expect(verdicts).toEqual({
    ...Object.fromEntries(['/d/', '/d/a', '/d/b', '/out'].map((path) => [path, 'ok'])),
    '/d/gone': 'broken status',
    '/d/skip': 'skipped excluded',
  });
});
