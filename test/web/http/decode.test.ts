import { expect, it } from 'vitest';
import { decodeText, encodingOf, isEncoding } from '../../../src/web/http/decode.js';

const latin1 = (text: string) => Buffer.from(text, 'latin1');
const META = '<meta charset=gb2312>';
const DECLARATION = '<?xml version="1.0" encoding="EUC-KR"?>';

it.each([
  ['text/html', '<p>', 'UTF-8'],
  ['text/html', META, 'GBK'],
  ['text/html; charset=latin1', META, 'windows-1252'],
  ['text/html; charset=nonsense', META, 'GBK'],
  ['text/html; charset=latin1', '\xef\xbb\xbf', 'UTF-8'],
  ['application/json', META, 'UTF-8'],
  ['text/plain', DECLARATION, 'UTF-8'],
  ['text/css', META, 'UTF-8'],
  ['text/css', '@charset "sjis";', 'Shift_JIS'],
  ['text/css', '@charset "utf-16";', 'UTF-8'],
  ['application/rss+xml', DECLARATION, 'EUC-KR'],
  ['text/xml', `<?xml version="1.0"?>${META}`, 'UTF-8'],
  [undefined, META, 'UTF-8'],
  [undefined, '\xfe\xff', 'UTF-16BE'],
])('%s with %j is in %s', (contentType, body, expected) => {
  expect(encodingOf(latin1(body), { contentType })).toBe(expected);
});

it('finds a meta tag after a long head', () => {
  const bytes = latin1(`<!--${' '.repeat(60_000)}-->${META}\xd6\xd0`);
  expect(decodeText(bytes, { contentType: 'text/html' }).at(-1)).toBe('中');
});

it('uses the default encoding only for bytes that name none', () => {
  expect(decodeText(latin1('\x80'), { defaultEncoding: 'latin1' })).toBe('€');
  expect(decodeText(Buffer.from('\ufeff€', 'utf16le'), { defaultEncoding: 'latin1' })).toBe('€');
});

it('gives a replacement character for an encoding that browsers refuse', () => {
  expect(decodeText(latin1('a'), { contentType: 'text/html; charset=iso-2022-kr' })).toBe('\ufffd');
});

it('knows encodings by their labels', () => {
  expect(['Latin1', 'sjis', 'utf8', 'utf-9', '', 'iso-2022-kr'].filter(isEncoding)).toEqual([
    'Latin1',
    'sjis',
    'utf8',
  ]);
});

it.each([
  ['d6d0b9fab5c4b2e8ced2c3c7b6bcbadccfb2bbb6', '中国的茶我们都很喜欢'],
  ['93fa967b82cc82a8928382cd82a882a282b582a282c582b7', '日本のお茶はおいしいです'],
  ['cff0e8e2e5f22c20fdf2ee20f0f3f1f1eae8e920f7e0e9', 'Привет, это русский чай'],
  ['556e20636166e920e0206c61206372e86d65', 'Un café à la crème'],
  ['636166c3a9', 'café'],
])('reads %s, which is declared nowhere, as %s', (hex, text) => {
  for (const contentType of ['text/html', 'text/plain'])
    expect(decodeText(Buffer.from(hex, 'hex'), { contentType })).toBe(text);
});

it.each([
  [{ contentType: 'text/html; charset=utf-8' }, 'UTF-8'],
  [{ contentType: 'text/html', defaultEncoding: 'utf-8' }, 'UTF-8'],
  [{ contentType: 'text/html', defaultEncoding: 'koi8-r' }, 'KOI8-R'],
  [{ contentType: 'application/json' }, 'UTF-8'],
  [{}, 'UTF-8'],
])('guesses nothing with %j', (hints, expected) => {
  expect(encodingOf(latin1('Un café à la crème'), hints)).toBe(expected);
});
