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
