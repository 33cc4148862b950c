import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { linkReader } from '../../../src/web/html/page-links.js';

const SITE = 'http://a.test';

function read(
  body: string | Buffer,
  { path = '/', contentType = 'text/html', assets = false, defaultEncoding = 'utf-8' } = {},
) {
  const source = { url: SITE + path, contentType, bytes: Buffer.from(body), defaultEncoding };
  return linkReader({ assets, agent: 'rxcrawl' })(source);
}

/** The links as one line, with `+` before the embedded ones. */
const links = (...args: Parameters<typeof read>) =>
  read(...args)
    .links.map(({ url, embedded }) => (embedded ? '+' : '') + url.replace(SITE, ''))
    .join(' ');

const latin1 = (text: string) => Buffer.from(text, 'latin1');

describe('resolving', () => {
  it.each([
    ['/a/b/page', '<base href="/forum/"><a href=x>', '/forum/x'],
    ['/a/b', '<a href=x><base target=y><base href=/one/><base href=/two/>', '/one/x'],
    ['/a/b', '<base href="http://["><a href=x>', '/a/x'],
    ['/a/b', '<base href="javascript:0"><a href=x>', '/a/x'],
    ['/a/b', '<base href="ftp://f.test/"><a href=x><a href=http://a.test/y>', '/y'],
    ['/ex/basic/zero', '<a href="../c.html">', '/ex/c.html'],
    ['/new/', '<a href="./1142">', '/new/1142'],
    ['/p?q', '<a href="#top"><a href=""><a href="?r"><a href="/p?q#end">', '/p?q /p?r'],
    ['/', '<a href=" \n/a\tb "><a href="\\c\\d"><a href="e #f"><a href="e ">', '/ab /c/d /e%20 /e'],
    ['/', '<a href="//me:secret@B.test:80">', 'http://b.test/'],
    ['/', '<a href=mailto:a@b><a href=" JavaScript:x"><a href="tel://+1 2">', ''],
    ['/', '<a href=a><a href="http://host]"><a href=b>', '/a http://host] /b'],
    ['/', '<a href=" http://me:secret@host]/#x">', 'http://host]/#x'],
  ])('on %s, %j', (path, html, expected) => {
    expect(links(html, { path })).toBe(expected);
  });

  it('ignores a base of absurd length', () => {
    expect(links(`<base href="/${'x'.repeat(3000)}/"><a href=a>`)).toBe('/a');
  });

  it('cuts an invalid URL short', () => {
    expect(links(`<a href="http://]${'x'.repeat(900)}">`)).toHaveLength(500);
  });

  it('gives what the URL parser gives, whatever pages came before', () => {
    const reader = linkReader({ assets: false, agent: 'rxcrawl' });
    const parts = fc.constantFrom(...'/ // . .. a b ? # : \\ http: https: \t'.split(' '), ' ');
    const href = fc.array(parts, { maxLength: 4 }).map((list) => list.join(''));
    const page = fc
      .tuple(
        fc.constantFrom(SITE, 'https://a.test', 'http://b.test'),
        fc.constantFrom('/', '/p', '/p?q/r', '/d/', '/d/p', '/d/q'),
      )
      .map((list) => list.join(''));
    fc.assert(
      fc.property(page, href, (url, written) => {
        fc.pre(URL.canParse(written, url));
        const expected = new URL(written, url).href.split('#')[0]!;
        const bytes = Buffer.from(`<a href="${written}">`);
        const found = reader({ url, bytes, contentType: 'text/html', defaultEncoding: 'utf-8' });
        expect(found.links).toEqual(/^https?:/.test(expected) ? [{ url: expected }] : []);
      }),
      { numRuns: 5000 },
    );
  });
});

describe('page links', () => {
  it.each([
    ['<a href="/p?a=1&amp;b=2&copy=3"><A HREF=/q><a href=r href=s>', '/p?a=1&b=2&copy=3 /q /r'],
    ['<!-- <a href=a> --><script>"<a href=b>"</script><textarea><a href=c></textarea>', ''],
    ['<noscript><a href=a></noscript><area href=b><iframe src=c></iframe><a href="d', '/a /b /c'],
    ['<frameset><frame src=a><frame src=""><frame src=b></frameset>', '/a /b'],
    [
      '<template><base href=/t/><a href=a><template></template><a href=b></template><a href=c>',
      '/c',
    ],
    ['<p><template shadowrootmode=open><a href=a></template>', '/a'],
    ['<svg><title/><a xlink:href=a /><a xlink:href=b href=c /></svg>', '/a /c'],
    ['<link rel=next href=a><img src=b><form action=c><p href=d>', ''],
  ])('%s', (html, expected) => {
    expect(links(html)).toBe(expected);
  });

  it.each([
    ['0;url=a', '/a'],
    [" 1.5 , URL = 'a'b", '/a'],
    ['5 a', '/a'],
    ['0; urn', '/urn'],
    ["0;url='a", '/a'],
    ['5', ''],
    ['url=a', ''],
    ['5x;url=a', ''],
  ])('meta refresh %j', (content, expected) => {
    expect(links(`<meta http-equiv=Refresh content="${content}">`)).toBe(expected);
  });

  it('lets a script close itself in XHTML only', () => {
    const page = '<?xml version="1.0"?><a href="a"/><script/><title/><a href="b"/>';
    expect(links(page, { contentType: 'application/xhtml+xml' })).toBe('/a /b');
    expect(links(page)).toBe('/a');
  });

  it('reads the robots tags meant for this agent', () => {
    const html = `<meta name=ROBOTS content=noindex><meta name=otherbot content=none>
      <meta content="nofollow" name="RxCrawl">`;
    expect(read(html).robots).toEqual(['noindex', 'nofollow']);
  });

  it('finds none in other types', () => {
    expect(links('<a href=a>', { contentType: 'text/plain', assets: true })).toBe('');
  });
});

describe('embedded links', () => {
  it.each([
    ['<img srcset="/i.png?t=a,b 1x, /j.png 2x">', '+/i.png?t=a,b +/j.png'],
    ['<source srcset=",a,, b (1,2) 3w,c">', '+/a +/b +/c'],
    ['<a href=a><img src=a><img src=a#b><img src=" ">', '/a +/a'],
    ['<video src=a poster=b><track src=c><audio src=d><script src=e>', '+/a +/b +/c +/d +/e'],
    ['<object data=a><embed src=b><input type=IMAGE src=c><input src=d>', '+/a +/b +/c'],
    ['<link rel="Shortcut Icon" href=a><link rel="preload stylesheet" href=b>', '+/a +/b'],
    ['<link rel=prefetch href=a><link rel=preconnect href=b><link rel=canonical href=c>', ''],
    ['<svg><image href=a /><use xlink:href="b#c"/><use href="#d"/></svg>', '+/a +/b'],
    ['<link rel=preload href=a imagesrcset="b 2x"><link rel=modulepreload href=c>', '+/a +/b +/c'],
    ['<img src="data:," data-src=a data-srcset="b 2x"><img data-src="{{c}}">', '+/a +/b'],
    ['<body background=a><p style="top:url(b)"><style>@import "c"</style>url(d)', '+/a +/b +/c'],
  ])('%s', (html, expected) => {
    expect(links(html, { assets: true })).toBe(expected);
  });

  it('are all that a style sheet has', () => {
    const sheet = { path: '/css/a.css', contentType: 'text/css' };
    expect(links('a{b:url(../i.png)}', { ...sheet, assets: true })).toBe('+/i.png');
    expect(links('a{b:url(../i.png)}', sheet)).toBe('');
  });
});

describe('encodings', () => {
  it.each([
    ['UTF-8', Buffer.from('<a href="é?é">'), '/%C3%A9?%C3%A9'],
    ['UTF-16', Buffer.from('\ufeff<a href="é?é">', 'utf16le'), '/%C3%A9?%C3%A9'],
    ['Latin-1', latin1('<meta charset=latin1><a href="é?é #é">'), '/%C3%A9?%E9%20'],
    ['a reference', latin1('<meta charset=latin1><a href="?&#20013;">'), '/?%26%2320013%3B'],
    ['GB2312', latin1('<meta charset=gb2312><a href="\xd6\xd0?\xd6\xd0">'), '/%E4%B8%AD?%D6%D0'],
    ['ISO-2022-JP', latin1('<meta charset=iso-2022-jp>\x1b$B<!--\x1b(B<a href=a>'), '/a'],
    ['Shift_JIS', latin1(`<meta charset=sjis><p style='a:"\x95\x5c";b:url(a)'>`), '+/a'],
  ])('%s', (_, bytes, expected) => {
    expect(links(bytes, { assets: true })).toBe(expected);
  });

  it('keeps apart the queries of pages in different encodings', () => {
    const reader = linkReader({ assets: false, agent: 'rxcrawl' });
    const page = {
      url: `${SITE}/`,
      contentType: 'text/html',
      bytes: latin1('<a href=/?&eacute;>'),
    };
    const urls = ['latin1', 'utf-8'].map(
      (defaultEncoding) => reader({ ...page, defaultEncoding }).links[0]?.url,
    );
    expect(urls).toEqual([`${SITE}/?%E9`, `${SITE}/?%C3%A9`]);
  });
});

it('never throws, and never gives a link twice', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ...`<a href=|<base href=|<img srcset=|<p style=|<style>|<svg>|</svg>|<math>|<title>|</p>|>|"|'
        |url(|)|\\|@import|&#|&|?|#|,|http://|<meta http-equiv=refresh content=0;|\xff\xfe|\x1b`.split(
        '|',
      ),
    ),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 30, size: 'max' }),
      fc.record({
        assets: fc.boolean(),
        contentType: fc.constantFrom('text/html', 'application/xhtml+xml', 'text/css'),
        defaultEncoding: fc.constantFrom(
          ...'utf-8 utf-16be gbk latin1 iso-2022-jp iso-2022-kr x-user-defined nonsense'.split(' '),
        ),
      }),
      (list, options) => {
        const found = read(latin1(list.join('')), options).links;
        expect(new Set(found.map((link) => JSON.stringify(link))).size).toBe(found.length);
      },
    ),
    { numRuns: 5000 },
  );
});

describe('a click handler', () => {
  it.each([
    [`<button onclick="location.href='/a'">`, '/a'],
    [`<tr class="row" onclick="window.location = &quot;/a?b&amp;c&quot;; return false">`, '/a?b&c'],
    [`<p onclick='location.assign("/a")'><i onclick="window.open('/b', '_blank')">`, '/a /b'],
    [`<p onclick="location.href='/a/' + id"><p onclick="if (location.href == '/b') go('/c')">`, ''],
  ])('%s leads to "%s"', (html, expected) => expect(links(html)).toBe(expected));

  it('that asks first is an action', () => {
    const html = `<button onclick="if (confirm('Sure?')) location = '/a'">`;
    expect(read(html).links).toEqual([{ url: `${SITE}/a`, action: true }]);
  });
});
