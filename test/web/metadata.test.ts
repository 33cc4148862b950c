import { expect, test } from 'vitest';
import { canonicalInHeader, readHtmlHead } from '../../src/web/html/head.js';
import { metadataIn } from '../../src/web/html/metadata.js';

const metadata = (html: string) => metadataIn(readHtmlHead(html, 'https://a.test/'));

test.each([
  ['March 5, 2024', '2024-03-05'],
  ['20240301', '2024-03-01'],
  ['2024-03', '2024-03'],
  ['2024-03-01T10:00', '2024-03-01T10:00:00'],
  ['2024-03-01T10:00:00+01', '2024-03-01T09:00:00.000Z'],
  ['2024-03-01 10:00:00 +0100', '2024-03-01T09:00:00.000Z'],
  ['2024-02-30', null],
  ['Issue 2024', null],
  ['01/02/2024', null],
])('the date %s is %s', (written, published) => {
  expect(metadata(`<meta name=date content="${written}">`).published).toBe(published);
});

test('JSON-LD is read though a string holds a raw line break', () => {
  const html = '<script type="application/ld+json">{"name":"a\nb"}</script>';
  expect(metadata(html).jsonLd).toEqual([{ name: 'a b' }]);
});

test('an author that JSON-LD escapes for HTML is plain text', () => {
  const html = '<script type="application/ld+json">{"author":{"name":"A &amp; B"}}</script>';
  expect(metadata(html).author).toBe('A & B');
});

test.each([
  ['</a>; rel=canonical', '/a'],
  ['</f>; rel=preload; crossorigin, </a,b>; REL="alternate Canonical"', '/a,b'],
  ['no link, </a>; rel="canonical"', '/a'],
  ['</a>; title="x; rel=canonical"; rel=next', undefined],
  ['</a>; rel=canonical-feed', undefined],
  ['', undefined],
])('the canonical in the Link header %s is %s', (header, path) => {
  expect(canonicalInHeader(header, 'https://a.test/')?.pathname).toBe(path);
});
