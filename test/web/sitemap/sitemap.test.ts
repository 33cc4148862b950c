import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { lastValueFrom } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { PageError } from '../../../src/errors.js';
import { memoryBody, spooledBody } from '../../../src/web/http/body.js';
import { isSitemapUrl, looksLikeSitemap, readSitemap } from '../../../src/web/sitemap/sitemap.js';
import { scratch } from '../../support/scratch.js';

const BASE = 'https://a.test/sitemap.xml';
const bodyOf = (content: string | Buffer) => memoryBody(Buffer.from(content));
const read = (content: string | Buffer) => lastValueFrom(readSitemap(bodyOf(content), BASE));
const urls = async (content: string | Buffer) => (await read(content)).map(({ url }) => url);
const urlset = (...locations: string[]) =>
  `<urlset>${locations.map((location) => `<url><loc>${location}</loc></url>`).join('')}</urlset>`;

function spooled(content: Buffer) {
  const path = join(scratch(), 'body');
  writeFileSync(path, content);
  return spooledBody(path, content.length);
}

describe('readSitemap', () => {
  it('reads entities, a bare &, CDATA and white space, and keeps web URLs only', async () => {
    const text = urlset(
      '/?a=1&amp;b=2',
      '/?a=1&copy=1',
      '\n <![CDATA[/c?a&b]]>\n',
      '/d#x',
      '',
      'ftp://a.test/',
    );
    expect(await urls(text)).toEqual(
      ['/?a=1&b=2', '/?a=1&copy=1', '/c?a&b', '/d'].map((path) => `https://a.test${path}`),
    );
  });

  it('reads an index with a prefix, and its dates', async () => {
    const entry = (date: string) =>
      `<s:sitemap><s:lastmod>${date}</s:lastmod><s:loc>/1.xml</s:loc></s:sitemap>`;
    const dates = ['2024-02-03', '2024-02-03T01:00+01:00', '2024-02-03 00:00:00', 'day 1'];
    const sitemap = { url: 'https://a.test/1.xml', kind: 'sitemap' };
    const dated = { ...sitemap, lastModified: Date.UTC(2024, 1, 3) };
    expect(await read(`<s:sitemapindex>${dates.map(entry).join('')}</s:sitemapindex>`)).toEqual([
      dated,
      dated,
      dated,
      sitemap,
    ]);
  });

  it.each([
    [
      'extensions',
      '<urlset><url><image:loc>/i</image:loc><image><loc>/j</loc></image><xhtml:link href="/de"/><loc>/é</loc></url></urlset>',
    ],
    ['text', '\ufeff\r\n# pages\r\nhttps://a.test/é\r\n'],
    ['RSS', '<rss><channel><link>/</link><item><link>/é</link></item></channel></rss>'],
    ['Atom', '<feed><entry><link rel="edit" href="/e"/><link href="/é"/></entry></feed>'],
    ['UTF-16', Buffer.from(`\ufeff${urlset('/é')}`, 'utf16le')],
    [
      'Latin-1',
      Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${urlset('/é')}`, 'latin1'),
    ],
    ['gzip', gzipSync(urlset('/é'))],
  ])('reads %s', async (_, content) => {
    expect(await read(content)).toEqual([{ url: 'https://a.test/%C3%A9', kind: 'page' }]);
  });

  it('reads a plain body in memory synchronously', () => {
    const seen: unknown[] = [];
    readSitemap(bodyOf(urlset('/a')), BASE).subscribe((entries) => seen.push(entries.length));
    expect(seen).toEqual([1]);
  });

  it('loses nothing between the pieces of a spooled body', async () => {
    const all = Array.from({ length: 9000 }, (_, n) => `https://a.test/中文?n=${n}&x`);
    for (const text of [all.join('\r\n'), urlset(...all).replaceAll('&', '&amp;')]) {
      for (const content of [Buffer.from(text), gzipSync(text)]) {
        const entries = await lastValueFrom(readSitemap(spooled(content), BASE));
        expect(entries.map(({ url }) => url)).toEqual(all.map((url) => new URL(url).href));
      }
    }
  });

  it('closes the file on unsubscribe', async () => {
    const body = spooled(gzipSync(urlset('/a')));
    const stream = body.stream();
    readSitemap({ ...body, stream: () => stream }, BASE)
      .subscribe()
      .unsubscribe();
    await new Promise<void>((resolve) => stream.on('close', resolve));
    expect(stream.readableEnded).toBe(false);
  });

  it.each([
    ['an HTML page', '<!DOCTYPE html><html><body>Not found'],
    ['it is empty', ' \n'],
    ['neither XML nor', 'Not found'],
    ['before its closing tag', '<urlset><url><loc>https://a.test/ha'],
    ['nest more than', `<urlset>${'<a>'.repeat(200)}`],
    ['gzip data is damaged', gzipSync(urlset('/a')).subarray(0, 30)],
  ])('fails with "%s"', async (message, content) => {
    await expect(read(content)).rejects.toMatchObject({
      kind: 'sitemap',
      message: expect.stringContaining(message),
    });
  });

  it('stops a gzip bomb', async () => {
    const bomb = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 20, 'a'))));
    await expect(read(bomb)).rejects.toMatchObject({ kind: 'too-large' });
  });

  it('gives web URLs or a PageError for any input', async () => {
    const piece = fc.oneof(
      fc.constantFrom('<url><loc>', '</loc></url>', '<![CDATA[', ']]>', '<!--', '&#', 'http://'),
      fc.string(),
    );
    const content = fc.oneof(
      fc.array(piece).map((pieces) => Buffer.from(urlset(pieces.join('')))),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      fc.uint8Array().map((bytes) => Buffer.from([0x1f, 0x8b, 8, ...bytes])),
    );
    await fc.assert(
      fc.asyncProperty(content, (bytes) => {
        looksLikeSitemap(bodyOf(bytes));
        return urls(bytes).then(
          (found) => found.every((url) => /^https?:\/\//.test(url)),
          (error) => error instanceof PageError,
        );
      }),
      { numRuns: 500 },
    );
  });
});

it('knows a sitemap by its name', () => {
  const yes = [
    '/sitemap.xml',
    '/Sitemap_index.xml?p=2',
    '/post-sitemap2.xml.gz',
    '/sitemap.txt',
    '/sitemaps/a.xml',
  ];
  const no = [
    '/sitemap.html',
    '/sitemap',
    '/a.xml',
    '/a?sitemap.xml',
    '/sitemap-1.0.tar.gz',
    '/sitemaps.rst.txt',
  ];
  expect([...yes, ...no].filter((path) => isSitemapUrl(`https://sitemap.test${path}`))).toEqual(
    yes,
  );
});

it('knows a sitemap by its first bytes', () => {
  const text = `<?xml version="1.0"?>\n<!-- <made> by hand -->\n${urlset('/a')}`;
  const yes = [
    bodyOf(text),
    bodyOf(gzipSync(text)),
    spooled(gzipSync(text)),
    bodyOf('<s:sitemapindex>'),
  ];
  const no = ['', '<html><urlset>', '<!-- <urlset> --><svg>', gzipSync('tar')].map(bodyOf);
  expect([...yes, ...no].filter(looksLikeSitemap)).toEqual(yes);
});
