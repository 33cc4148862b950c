import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fileNameOf } from '../../src/store/file-name.js';
import { requestUrl } from '../../src/web/url/url.js';
import { scratch } from '../support/scratch.js';

const HTML = 'text/html';
const BINARY = 'application/octet-stream';

it.each([
  ['/docs/a.html', HTML, 'a.test/docs/a.html'],
  ['/', HTML, 'a.test/index.html'],
  ['/blog', HTML, 'a.test/blog~.html'],
  ['/blog/', HTML, 'a.test/blog/index.html'],
  ['/blog/post', HTML, 'a.test/blog/post~.html'],
  ['/a.php', HTML, 'a.test/a.php~.html'],
  ['/java.base/a.htm', HTML, 'a.test/java.base/a.htm'],
  ['/index.html', HTML, 'a.test/index~#.html'],
  ['/A.html', HTML, 'a.test/A~#.html'],
  ['/p?x=1', HTML, 'a.test/p_x=1~#.html'],
  ['/中文.html', HTML, 'a.test/中文~#.html'],
  ['/a.html/b.html', HTML, 'a.test/a.html~#/b.html'],
  ['/CON', HTML, 'a.test/_CON~#.html'],
  ['/%2e%2e%2f%2e%2e%2fx', HTML, 'a.test/__.._x~#.html'],
  ['/.git/a.html', HTML, 'a.test/_git~#/a.html'],
  ['/report', 'application/pdf', 'a.test/report~.pdf'],
  ['/a.mjs', 'application/javascript', 'a.test/a.mjs'],
  ['/a.zip', BINARY, 'a.test/a.zip'],
  ['/a.inv', BINARY, 'a.test/a~#.inv'],
  ['/a.exe', BINARY, 'a.test/a.exe~.bin'],
  ['/a', '', 'a.test/a~.bin'],
  ['http://a.test/x.css', 'text/css', 'a.test+80/x.css'],
  ['http://127.0.0.1:8080/x.css', 'text/css', '127.0.0.1+8080/x.css'],
  ['https://a.test:8080/x.css', 'text/css', 'a.test+s8080/x.css'],
])('%s as %s is %s', (link, type, name) => {
  const url = new URL(link, 'https://a.test').href;
  expect(fileNameOf(url, type).replace(/~[a-z\d]{13}/g, '~#')).toBe(name);
});

it('keeps its hash, which saved folders depend on', () => {
  expect(fileNameOf('https://a.test/A.html', HTML)).toMatchInlineSnapshot(
    `"a.test/A~3v54loy1wk7od.html"`,
  );
});

const piece = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom('a', 'A', '/', '/', '.html', '.inv', 'index', '~', '.') },
  {
    weight: 3,
    arbitrary: fc.constantFrom(
      '?',
      'con',
      'COM¹',
      ':',
      '*',
      '%2e%2e%2f',
      '%5c',
      '%00',
      '%61',
      '%',
      'é',
      'e\u0301',
      '.json',
    ),
  },
  fc.constantFrom('a'.repeat(199), 'a'.repeat(400), '中'.repeat(150), '/abc'.repeat(150)),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const origin = fc.oneof(
  { weight: 5, arbitrary: fc.constant('https://a.test') },
  fc.constantFrom(
    'http://a.test',
    'https://a.test:80',
    'http://a.test:443',
    'https://a.test+80',
    'https://a.test.',
    'http://[::1]',
    'https://con.test',
    'https://..',
    `https://${'a'.repeat(300)}`,
  ),
);
const page = fc.tuple(
  fc
    .tuple(origin, fc.array(piece, { maxLength: 5 }))
    .map(([start, pieces]) => requestUrl(new URL(`${start}/${pieces.join('')}`))),
  fc.constantFrom(HTML, HTML, 'application/json', BINARY, 'constructor'),
);

it('gives names that are legal everywhere and stay in the folder', () => {
  fc.assert(
    fc.property(page, ([url, type]) => {
      const name = fileNameOf(url, type);
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(700);
      for (const segment of name.split('/')) {
        expect(Buffer.byteLength(segment)).toBeLessThanOrEqual(255);
        expect(segment).not.toMatch(/^$|^\.|[. ]$|[<>:"\\|?*\p{Cc}]|^(con|nul|com[\d¹])(\.|$)/iu);
      }
    }),
    { numRuns: 1500 },
  );
});

it('never gives two URLs one name, nor a file the name of a folder, on a disk that folds', () => {
  const owners = new Map<string, string>();
  for (const [url, type] of fc.sample(page, 10_000)) {
    const segments = fileNameOf(url, type).normalize('NFD').toLowerCase().split('/');
    segments.forEach((_, index) => {
      const path = segments.slice(0, index + 1).join('/');
      const owner = index === segments.length - 1 ? url : 'a folder';
      if (owners.has(path)) expect(owners.get(path), path).toBe(owner);
      owners.set(path, owner);
    });
  }
});

it('gives names that this disk takes', () => {
  const dir = scratch();
  for (const [url, type] of new Map(fc.sample(page, 200))) {
    const path = join(dir, fileNameOf(url, type));
    mkdirSync(dirname(path), { recursive: true });
    expect(() => writeFileSync(path, url, { flag: 'wx' })).not.toThrow();
  }
});
