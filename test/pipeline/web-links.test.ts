import { describe, expect, it } from 'vitest';
import { file, links, redirect, reply, serve, type Handler } from '../support/server.js';
import { crawlSite, filesIn } from '../support/web.js';

const slow =
  (handler: Handler): Handler =>
  (request, response) =>
    setTimeout(() => handler(request, response), 150);
const robots = (text: string) => file('text/plain', text);

describe('links', () => {
  it.each([
    ['a base', '/a/b/page', '<base href="/forum/"><a href=x>', ['/forum/x']],
    ['no slash or extension', '/ex/basic/zero', links('../c.html'), ['/ex/c.html']],
    ['a srcset', '/', '<img srcset="/i.png?t=a,b 1x, /j.png 2x">', ['/i.png?t=a,b', '/j.png']],
    ['loose markup', '/', '<a href="/p?a=1&amp;b=2"><A HREF=/q>', ['/p?a=1&b=2', '/q']],
    [
      'text like links',
      '/',
      `<!--${links('a')}--><script>${links('b')}</script><textarea>${links('c')}</textarea>${links('d')}`,
      ['/d'],
    ],
    ['a frameset', '/', '<frameset><frame src=a><frame src=b></frameset>', ['/a', '/b']],
  ])('are read from a page with %s', async (_name, seed, html, expected) => {
    const { server } = await crawlSite({ [seed]: html }, { scope: 'host', assets: true }, seed);
    expect(server.paths().slice(1).sort()).toEqual(expected);
  });

  it.each(['text/html', 'application/xhtml+xml'])(
    'are read from XHTML sent as %s',
    async (type) => {
      const page = `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">${links('a')}</html>`;
      expect((await crawlSite({ '/': file(type, page), '/a': '' })).outcomes['/a']).toBe(200);
    },
  );

  it('are followed beside an invalid one, which is reported', async () => {
    const { outcomes } = await crawlSite({ '/': links('a', 'http://host]', 'b'), '*': '' });
    expect(outcomes).toEqual({ '/': 200, '/a': 200, '/b': 200, 'http://host]': 'invalid-url' });
  });

  it('are cut off when they repeat for ever', async () => {
    const { outcomes } = await crawlSite({ '*': links('loop/') });
    expect(outcomes[`/${'loop/'.repeat(5)}`]).toBe('trap');
    expect(Object.keys(outcomes)).toHaveLength(6);
  });

  it('count by the shortest path, not the fastest', async () => {
    const { outcomes } = await crawlSite(
      {
        '/': links('slow', 'f1'),
        '/slow': slow(reply(200, links('x'))),
        '/f1': links('f2'),
        '/f2': links('x'),
        '/x': links('y'),
        '/y': '',
      },
      { depth: 3 },
    );
    expect(outcomes['/y']).toBe(200);
  });
});

describe('redirects', () => {
  it('give the base for links', async () => {
    const routes = { '/old/deep/p': redirect('/new/'), '/new/': links('./1142') };
    const { server } = await crawlSite(routes, {}, '/old/deep/p');
    expect(server.paths()).toEqual(['/old/deep/p', '/new/', '/new/1142']);
  });

  it.each(['/p', '/set'])('may return once %s has set a cookie', async (setter) => {
    const set = reply(302, '', { location: '/p', 'set-cookie': 'seen=1' });
    const first = setter === '/p' ? set : redirect('/set');
    const { outcomes } = await crawlSite({
      '/': links('p'),
      '/p': (request, response) =>
        (request.headers.cookie ? reply(200, links('q')) : first)(request, response),
      '/set': set,
    });
    expect(outcomes).toMatchObject({ '/p': 200, '/q': 404 });
  });

  it.each([['a'], ['a', 'b']])(
    'fail in a circle, and the crawl goes on (%#)',
    async (...entries) => {
      const { outcomes } = await crawlSite({
        '/': links(...entries, 'c'),
        '/a': redirect('/b'),
        '/b': redirect('/a'),
        '/c': '',
      });
      expect([outcomes['/a'], outcomes['/b']]).toContain('redirect-loop');
      expect(outcomes['/c']).toBe(200);
    },
  );

  it('obey the scope and robots.txt', async () => {
    const other = await serve({}, '127.0.0.2');
    const { outcomes, server } = await crawlSite({
      '/robots.txt': robots('User-agent: *\nDisallow: /no'),
      '/': links('a', 'b'),
      '/a': redirect(`${other.origin}/`),
      '/b': redirect('/no'),
    });
    expect(outcomes).toMatchObject({ [`${other.origin}/`]: 'scope', '/no': 'robots' });
    expect(other.requests).toEqual([]);
    expect(server.paths()).not.toContain('/no');
  });

  it('may name their target in raw UTF-8', async () => {
    const { server } = await crawlSite({ '/': redirect('/caf\xc3\xa9') });
    expect(server.paths()).toEqual(['/', '/caf%C3%A9']);
  });

  it('add no depth, however late they come', async () => {
    const { outcomes } = await crawlSite(
      {
        '/': links('r', 'a'),
        '/r': slow(redirect('/x')),
        '/a': links('x'),
        '/x': links('y'),
        '/y': '',
      },
      { depth: 2 },
    );
    expect(outcomes['/y']).toBe(200);
  });

  it('of a seed count as one page, and leave the scope as wide', async () => {
    const routes = { '/': redirect('/en/home/'), '/en/home/': links('/fr/'), '/fr/': '' };
    const { dir } = await crawlSite(routes, { maxPages: 1 });
    expect(filesIn(dir).map(String)).toEqual([links('/fr/')]);
    expect((await crawlSite(routes)).outcomes['/fr/']).toBe(200);
  });
});

describe('robots.txt', () => {
  it.each([403, 404])('allows everything when it answers %i', async (status) => {
    const refusal = reply(status, 'User-agent: *\nDisallow: /');
    expect((await crawlSite({ '/robots.txt': refusal, '/': '' })).outcomes).toEqual({ '/': 200 });
  });

  it.each<[RegExp, Handler]>([
    [/robots\.txt answered 500/, reply(500)],
    [/(closed|reset).*robots\.txt/, ({ socket }) => socket.resetAndDestroy()],
  ])('is retried, and allows nothing meanwhile: %s', async (cause, handler) => {
    const { events, server } = await crawlSite({ '/robots.txt': handler, '/': '' }, { retries: 1 });
    expect(events).toMatchObject([{ error: { message: expect.stringMatching(cause) } }]);
    expect(server.requests.map(({ path }) => path)).toEqual(['/robots.txt', '/robots.txt']);
  });

  it('lets the crawl start once it recovers', async () => {
    let asked = 0;
    const flaky: Handler = (request, response) => reply(asked++ ? 404 : 503)(request, response);
    expect((await crawlSite({ '/robots.txt': flaky, '/': '' })).outcomes).toEqual({ '/': 200 });
  });

  it.each([
    ['Disallow: /%7Ejoe', '/~joe'],
    ['Disallow: /~joe', '/%7Ejoe'],
    ['Disallow: /*?a[]=', '/x?a[]=1'],
    ['Disallow: /a|b', '/a|b'],
    ['Sitemap: /map.xml\nUser-agent: other\nDisallow: /x', '/x'],
  ])('forbids by %j', async (rules, path) => {
    const { outcomes, server } = await crawlSite({
      '/robots.txt': robots(`User-agent: rxcrawl\n${rules}`),
      '/': links(path, '/ok'),
    });
    expect(outcomes[path]).toBe('robots');
    expect(server.paths()).toEqual(['/', '/ok']);
  });

  it('answers for a rule with 50 stars', async () => {
    const long = `/${'a'.repeat(1900)}`;
    const { outcomes } = await crawlSite({
      '/robots.txt': robots(`User-agent: *\nDisallow: /${'*a'.repeat(50)}b`),
      '/': links(long, `${long}b`),
    });
    expect(outcomes).toEqual({ '/': 200, [long]: 404, [`${long}b`]: 'robots' });
  });
});
