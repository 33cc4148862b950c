import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readExamples } from '../../src/terminal/input/examples.js';
import { refuseOtherFile } from '../../src/terminal/input/model-file.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, serve } from '../support/server.js';

function folderOf(files) {
  const dir = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}
const pairsIn = async (path) =>
  (await readExamples(path, 'none')).map(({ label, text }) => [label, text.trim()]);
const read = (content) => pairsIn(join(folderOf({ examples: content }), 'examples'));

const CSV = 'label,text\nfood,"café, bread"\nsport,goal\n';
const PAIRS = [
  ['food', 'café, bread'],
  ['sport', 'goal'],
];

test.each([
  ['CSV', CSV],
  ['gzip', gzipSync(CSV)],
  ['UTF-16', Buffer.from(`\ufeff${CSV.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['a spreadsheet', 'My "list\n\nid;Text ;LABEL\n1;café, bread; food\n;;\n2;goal;sport'],
  ['JSON Lines', '{"label":"food","text":"café, bread"}\n\n{"Text":"goal","Label":"sport"}'],
  [
    'a JSON array',
    JSON.stringify(
      PAIRS.map(([label, text]) => ({ label, text })),
      null,
      2,
    ),
  ],
])('examples are read from %s', async (_form, content) => {
  expect(await read(content)).toEqual(PAIRS);
});

test('a label is one however it is typed', async () => {
  const pairs = await read('label,text\nFood.,a\nfood,b\nｆｏｏｄ,c\nfood,d\nc,e\nc++,f');
  expect(pairs.map(([label]) => label)).toEqual(['food', 'food', 'food', 'food', 'c', 'c++']);
});

test('examples are read from sub-folders', async () => {
  const dir = folderOf({
    'food/a.html': Buffer.from('<meta charset=latin1><script>x</script><p>café, bread', 'latin1'),
    'food/.DS_Store': 'litter',
    'sport/old/b.txt': 'goal',
    'README.txt': 'notes',
  });
  expect(await pairsIn(dir)).toEqual(PAIRS);
});

test.each([
  ['label,text\na,b\na,b,c', /line 3: more cells/],
  ['label,text\na,b\na,"b', /line 3, or below: Quote Not Closed/],
  ['a,b\nc,d', /header row/],
  ['{"label":"a","text":"b"}\n{"label"', /line 2: not valid JSON/],
  ['{"label":["a"],"text":"b"}', /"label" must be one string/],
  ['', /holds no examples/],
])('%j is refused', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a file that is not a model is not overwritten', () => {
  expect(() => refuseOtherFile(join(folderOf({ a: CSV }), 'a'))).toThrow(/is not a model/);
});

test('pages teach by URL, and categories follow a crawl that goes on', async () => {
  const page = (text) => file('text/html', `<p>${text}`);
  const { origin } = await serve({
    '/': links('old', 'b'),
    '/old': redirect('/a'),
    '/a': page('bread and onion'),
    '/b': page('team and goal'),
    '/c': page('onion soup'),
  });
  const cwd = folderOf({ 'x.csv': `url,label\n${origin}/old,food\n${origin}/b#top,sport\n` });
  const run = async (...args) => {
    const ran = await rxcrawl(args, { cwd });
    expect(ran.code, ran.stderr).toBe(0);
    return ran;
  };
  await run('crawl', origin);
  expect((await run('train', 'x.csv', '--model', 'm.json', '--test', 'x.csv')).stdout).toContain(
    'Test accuracy: 1.000',
  );
  expect(JSON.parse(readFileSync(join(cwd, 'm.json'), 'utf8')).version).toBe(1);
  const [{ categories }] = (await run('classify', '--model', 'm.json', '--format', 'json')).lines();
  expect(categories.map(({ category }) => category).sort()).toEqual(['food', 'sport']);
  await run('crawl', `${origin}/c`);
  expect((await run('export')).lines().find(({ url }) => url === `${origin}/c`)).toMatchObject({
    category: 'food',
  });
}, 60_000);
