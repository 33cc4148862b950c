import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UsageError } from '../../src/errors.js';
import { parseSeed } from '../../src/terminal/input/seed-url.js';
import { readSeeds } from '../../src/terminal/input/seeds.js';
import { scratch } from '../support/scratch.js';

function read(content: string | Buffer, name = 'seeds.txt', dir = scratch()) {
  writeFileSync(join(dir, name), content);
  return readSeeds(join(dir, name));
}

describe('parseSeed', () => {
  it.each([
    [' Example.com ', 'https://example.com/'],
    ['//a.test/x y', 'https://a.test/x%20y'],
    ['HTTP://a.test', 'http://a.test/'],
    ['localhost:3000', 'http://localhost:3000/'],
    ['127.0.0.1/a', 'http://127.0.0.1/a'],
    ['[::1]:81', 'http://[::1]:81/'],
    ['::1', 'http://[::1]/'],
    ['wiki:8080', 'http://wiki:8080/'],
    ['nas.local', 'http://nas.local/'],
    ['a.test:443', 'https://a.test/'],
    ['a.test:8443', 'https://a.test:8443/'],
    ['me:pw@a.test', 'https://me:pw@a.test/'],
    ['a.test/?to=http://b', 'https://a.test/?to=http://b'],
  ])('%s is %s', (text, url) => expect(parseSeed(text)).toBe(url));

  it.each([
    ['', 'empty'],
    ['ftp://a.test', 'only http'],
    ['mailto:me@a.test', 'only http'],
    ['me@a.test', 'e-mail'],
    ['./site', 'path'],
    ['urls.txt', 'file name'],
    ['42', 'number'],
    ['wiki', 'without a dot'],
    ['https//a.test', 'mistyped'],
    ['http://a.test:99999', 'port'],
  ])('refuses "%s"', (text, cause) => expect(() => parseSeed(text)).toThrow(cause));

  it.each([
    'ftp://me:secret@a.test',
    'http://me:secret/x@a.test',
    'me:secret@',
    'http://me:secret',
  ])('hides the password in %s', (text) =>
    expect(() => parseSeed(text)).toThrow(/^(?!.*secret).* is not a URL/),
  );
});

describe('readSeeds', () => {
  it.each([
    ['comments', '# mine\n\nhttps://a.test/ # first, best\n  b.test/x,y\n'],
    ['bullets and quotes', '- <https://a.test/>\r2. "b.test/x,y",\r'],
    ['a code fence', '```text\na.test\nb.test/x,y\n```'],
    ['Markdown', '* [A site](https://a.test/)\n* `b.test/x,y`'],
    ['a title and a header', 'Sites to crawl, May\n\nURL\na.test\nb.test/x,y'],
    ['UTF-16', Buffer.from('\ufeffa.test\r\nb.test/x,y\r\n', 'utf16le')],
    ['a URL column', 'Report,,\nsource,URL,n\nc.test,a.test,1\n,,\n"two\nlines","b.test/x,y",2'],
    ['a URL column first', 'url,name\nhttps://a.test/,A\n"b.test/x,y",B'],
    ['an unknown header', 'Adresse;Titel\nhttps://a.test/;A\nb.test/x,y;B'],
    ['no header', 'A site\ta.test\nB site\tb.test/x,y'],
    ['a title that names a site', 'Site,Acme\nurl,name\na.test,A\n"b.test/x,y",B'],
    ['a stray quote in a title', '"My list\nurl;name\na.test;A\nb.test/x,y;B'],
    ['sep=', 'sep=;\nhttps://a.test/;1\nb.test/x,y;2'],
  ])('reads a list with %s, any number of times', async (_, content) => {
    const seeds = await read(content);
    expect([...seeds]).toEqual(['https://a.test/', 'https://b.test/x,y']);
    expect([...seeds]).toHaveLength(2);
  });

  it('keeps commas and fragments in a plain list, and splits a .csv', async () => {
    expect([...(await read('https://a.test/a,b#c'))]).toEqual(['https://a.test/a,b#c']);
    expect([...(await read('https://a.test/a,b', 'a.csv'))]).toEqual(['https://a.test/a']);
  });

  it('keeps a long list in order', async () => {
    const urls = Array.from({ length: 2500 }, (_, n) => `https://a.test/${n}`);
    expect([...(await read(urls.join('\n')))]).toEqual(urls);
  });

  it.each([
    ['a.test\n\noops', 'seeds.txt, line 3: "oops" is not a URL'],
    ['htp://a.test\nb.test', 'line 1'],
    ['a.test/x b.test', 'one URL a line'],
    ['name,url\nA,a.test\nB,oops', 'line 3'],
    ['from\tto\nhttp://a.test\thttp://b.test', 'several URLs'],
    ['url,name\na.test,A\nb.test,"B', 'line 3'],
    ['# nothing\n', 'holds no URL'],
    ['PK\x03\x04\0\0', 'not text'],
  ])('refuses %j', (content, message) => expect(read(content)).rejects.toThrow(message));

  it('names a missing file', () =>
    expect(readSeeds(join(scratch(), 'no'))).rejects.toThrow('no such file'));

  it('gives web URLs or a UsageError for any input', async () => {
    const dir = scratch();
    const piece = fc.oneof(
      fc.constantFrom('a.test', 'https://', 'url', '\n', ',', '\t', '"', ' #', 'sep='),
      fc.string({ unit: 'binary', maxLength: 2 }),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(piece), (pieces) =>
        read(pieces.join(''), 'seeds.csv', dir).then(
          (seeds) => [...seeds].every((url) => /^https?:$/.test(new URL(url).protocol)),
          (error) => error instanceof UsageError,
        ),
      ),
      { numRuns: 500 },
    );
  });
});
