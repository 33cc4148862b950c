import { describe, expect, test } from 'vitest';
import { loadDom } from '../../src/text/html/dom.js';
import { isTrap } from '../../src/web/url/traps.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve } from '../support/server.js';

type Site = (url: URL) => string[];

async function crawl(site: Site, ...flags: string[]) {
  const { origin } = await serve({
    '*': (request, response) =>
      reply(200, links(...site(new URL(request.url!, origin))))(request, response),
  });
  return rxcrawl(['crawl', origin, '--no-save', '--format', 'jsonl', '-o', scratch(), ...flags]);
}

describe('a URL space that feeds on itself ends', () => {
  const escaped = ({ searchParams }: URL): string[] =>
    [...searchParams]
      .filter(([name]) => name !== 'p')
      .map(([name, value]) => `${encodeURIComponent(name)}=${value}`);
  test.each<[string, Site]>([
    [
      'a pager that escapes its query once more',
      (url) =>
        [1, 2, 3, 4, 5].map(
          (page) => `?${['a=1', ...escaped(url), `p=${page}`].join('&amp;amp%3B')}`,
        ),
    ],
    [
      'a pager that adds to its query',
      ({ search }) => [1, 2, 3, 4].map((page) => `${search || '?a'}&amp;page=${page}`),
    ],
    [
      'pages that each carry the way back',
      ({ pathname, search }) =>
        ['login', 'join', 'help'].map(
          (path) => `/${path}?next=${encodeURIComponent(pathname + search)}`,
        ),
    ],
    ['relative links on a page that answers anywhere', () => ['news/', 'shop/']],
  ])('%s', async (_, site) => {
    const { code, stdout, stderr } = await crawl(site, '--max-pages', '1000');
    expect(code).toBe(0);
    expect(stdout).toContain('"trap"');
    expect(stderr).not.toContain('still queued');
  });

  test('at the second escaping', () => {
    expect(isTrap('https://a.test/?amp%253Bp=2&amp%3Bp=3')).toBe(true);
  });

  test.each([
    '/list?a=1&amp;p=2&amp;sort=up',
    '/list?p=2&amp%3Bp=3',
    `/compare?${Array.from({ length: 20 }, (_, id) => `id=${id}`).join('&')}`,
    `/sso?to=${encodeURIComponent(`https://b.test/auth?back=${encodeURIComponent('/search?q=green%20tea')}`)}`,
    '/org/acme/tools/io/net/source/org/acme/tools/io/net/Socket.html',
    '/node_modules/a/node_modules/b/node_modules/c/index.html',
    '/tiles/0/0/0/0/0/0.png',
    '/search?q=why????&off=100%25',
  ])('but %s is no trap', (target) => {
    expect(isTrap(`https://a.test${target}`)).toBe(false);
  });
});

describe('a DOM', () => {
  test('past a limit fails its page alone, and for good', async () => {
    const { origin } = await serve({
      '/': links('huge', 'deep', 'deep.xml', 'repeated', 'fine'),
      '/huge': `<table>${'<tr><td>a cell</td></tr>'.repeat(1_500_000)}`,
      '/deep': '<b>x'.repeat(3000),
      '/deep.xml': file('application/xml', '<b>x'.repeat(3000)),
      '/repeated': '<b>'.repeat(900) + 'x'.repeat(100_000),
      '/fine': `${'<div>'.repeat(990)}<b>bottom`,
    });
    const args = ['crawl', origin, '--select', 'bold=b', '--format', 'jsonl', '-o', scratch()];
    const ran = await rxcrawl(args);
    const said = (path: string) =>
      JSON.stringify(ran.lines().find(({ url }) => url === origin + path));
    expect(ran.code).toBe(0);
    expect(said('/huge')).toContain('over 32 MB');
    expect(said('/deep')).toContain('over 1,000 deep');
    expect(said('/deep.xml')).toContain('over 1,000 deep');
    expect(said('/repeated')).toContain('64 million characters');
    expect(said('/fine')).toContain('["bottom"]');
    // The next run fetches nothing, and prints the one page that gave a record.
    expect((await rxcrawl(args)).stdout.trim()).toBe(said('/fine'));
  });

  test('counts the elements that the parser makes up', () => {
    const open = Array.from({ length: 500 }, (_, at) => `<b a${at} b c d e f g h i>`).join('');
    expect(() => loadDom(`<p>${open}${'<p>x'.repeat(5000)}`)).toThrow('over 1,000,000 elements');
  });

  test('is not deep for tags that close each other', () => {
    expect(loadDom('<p>x<li><b><i>y</b></i>'.repeat(3000))('li')).toHaveLength(3000);
  });
});
