import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  ALLOW_ALL,
  MAX_ROBOTS_BYTES,
  agentToken,
  allows,
  parseRobots,
} from '../../../src/web/robots/robots.js';

const parse = (text: string | Buffer, agent = 'rxcrawl') => parseRobots(Buffer.from(text), agent);
const may = (text: string | Buffer, path: string) =>
  allows(parse(text), new URL(`https://a.test${path}`).href);

describe('matching', () => {
  it.each([
    ['/%7Ejoe', '/~joe', false],
    ['/~joe', '/%7ejoe', false],
    ['/*?a[]=', '/x?a[]=1', false],
    ['/*?a[]=', '/x?a%5B%5D=1', false],
    ['/a|b', '/a|b', false],
    ['/a|b', '/a', true],
    ['/a b', '/a b', false],
    ["/?q='", "/?q='", false],
    ['/voilà', '/voilà', false],
    ['/voilà', '/voilé', true],
    ['/a%2Fb', '/a/b', true],
    ['/a%2fb', '/a%2Fb', false],
    ['/a%2A', '/a*', false],
    ['/a%2A', '/ab', true],
    ['/a$b', '/a$b', false],
    ['/*.php$', '/a.php', false],
    ['/*.php$', '/a.php?x', true],
    ['/a*a$', '/a', true],
    ['/A', '/a', true],
    ['', '/a', true],
    ['/', '/robots.txt', true],
    ['/a # why', '/a', false],
  ])('Disallow: %s and %s: allowed is %s', (rule, path, allowed) => {
    expect(may(`User-agent: *\nDisallow: ${rule}`, path)).toBe(allowed);
  });

  it('lets the longest rule win, and Allow win a tie', () => {
    const text =
      'User-agent: *\nDisallow: /a\nAllow: /a/b\nDisallow: /a/b/c\nDisallow: /t\nAllow: /t';
    expect(['/a', '/a/b', '/a/b/c', '/t'].map((path) => may(text, path))).toEqual([
      false,
      true,
      false,
      true,
    ]);
  });

  it('answers for 50 stars and a long URL', () => {
    const text = `User-agent: *\nDisallow: /${'*a'.repeat(50)}*b$`;
    expect(may(text, `/${'a'.repeat(5000)}`)).toBe(true);
    expect(may(text, `/${'a'.repeat(5000)}b`)).toBe(false);
  });

  it('agrees with a regular expression', () => {
    const word = (...units: string[]) =>
      fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    fc.assert(
      fc.property(
        word('a', 'b', '*'),
        fc.constantFrom('', '$'),
        word('a', 'b'),
        (rule, end, path) => {
          const forbidden = new RegExp(`^/${rule.replaceAll('*', '.*')}${end}`).test(`/${path}`);
          expect(may(`User-agent: *\nDisallow: /${rule}${end}`, `/${path}`)).toBe(!forbidden);
        },
      ),
      { numRuns: 2000 },
    );
  });
});

describe('parsing', () => {
  it('merges our groups, and then ignores the one for everybody', () => {
    const text =
      'User-agent: *\nDisallow: /\nUser-agent: RxCrawl/1\nDisallow: /a\nUser-agent: rxcrawl2\nDisallow: /b\nUser-agent: rxcrawl\nDisallow: /c';
    expect(['/a', '/b', '/c'].map((path) => may(text, path))).toEqual([false, true, false]);
    expect(may('User-agent: *\nDisallow: /\nUser-agent: rxcrawl\nDisallow:', '/a')).toBe(true);
  });

  it('keeps a group whole across a Sitemap line', () => {
    const text = 'User-agent: rxcrawl\nSitemap: /é.xml\nUser-agent: other\nDisallow: /';
    expect(may(text, '/a')).toBe(false);
    expect(parse(text).sitemaps).toEqual(['/é.xml']);
  });

  it('takes the Crawl-delay that is meant for us', () => {
    const text = 'User-agent: *\nCrawl-delay: 0.5\n\nUser-agent: slowbot\nCrawl-delay: 30';
    expect(parse(text).delay).toBe(500);
    expect(parse(text, 'slowbot').delay).toBe(30_000);
    expect(parse('User-agent: *\nCrawl-delay: soon\nCrawl-delay: -1')).toEqual(ALLOW_ALL);
  });

  it.each(['utf8', 'utf16le'] as const)('reads %s with a BOM and bare CRs', (encoding) => {
    expect(may(Buffer.from('\ufeffUSER-AGENT : *\rdisallow:/é\r', encoding), '/é')).toBe(false);
  });

  it('compares bytes that are not UTF-8 as they are', () => {
    expect(may(Buffer.from('User-agent: *\nDisallow: /é', 'latin1'), '/%E9')).toBe(false);
  });

  it('drops the line that the size limit cuts, and what follows', () => {
    const head = 'User-agent: *\nDisallow: /a\n#'.padEnd(MAX_ROBOTS_BYTES - 12, '-');
    const text = `${head}\nDisallow: /b\nDisallow: /c\n`;
    expect(['/a', '/b', '/c'].map((path) => may(text, path))).toEqual([false, true, true]);
  });

  it('makes plain JSON of any input', () => {
    const piece = fc.oneof(
      fc.constantFrom(
        '\nUser-agent: *',
        '\nDisallow: /',
        '\nCrawl-delay: ',
        '1e999',
        '*',
        '$',
        '%',
      ),
      fc.string({ unit: 'binary' }),
    );
    const bytes = fc.oneof(
      fc.uint8Array(),
      fc.array(piece).map((all) => Buffer.from(all.join(''))),
    );
    fc.assert(
      fc.property(bytes, fc.webUrl(), (input, url) => {
        const robots = parseRobots(input, 'rxcrawl');
        expect(JSON.parse(JSON.stringify(robots))).toEqual(robots);
        expect(allows(robots, new URL(url).href)).toBeTypeOf('boolean');
      }),
      { numRuns: 500 },
    );
  });
});

it.each([
  ['rxcrawl/0.1 (+https://a.test/bot)', 'rxcrawl'],
  ['Mozilla/5.0 (compatible; FooBot/2.1)', 'foobot'],
  ['Mozilla/5.0 (X11; Linux) Chrome/120 My-Spider/3', 'my-spider'],
  ['Mozilla/5.0 (X11; Linux) Firefox/120', 'mozilla'],
])('the token of %s is %s', (userAgent, token) => {
  expect(agentToken(userAgent)).toBe(token);
});
