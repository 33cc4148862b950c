import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, serve, type Route } from '../support/server.js';

const page = (title: string, body: string) =>
  `<title>${title}</title><nav><a href="/">Home navigation</a></nav><main>${body}</main>`;

const SITE = {
  '/green': page('Green tea', '<h1>Sencha</h1><p>Steamed leaves, <b>brewed</b> cool.</p>'),
  '/green-copy': page('Green again', '<h1>Sencha</h1><p>Steamed leaves, <b>brewed</b> cool.</p>'),
  '/odd?a=1&b=2': page('=1+1 "x": \u001b[31m', '<p>A kettle &lt;script&gt; \u001b[2J boils.</p>'),
  '/notes.txt': file('text/plain', 'A plain kettle note'),
  '/hidden': '<meta name="robots" content="noindex"><p>A hidden kettle',
};

async function crawled(routes: Record<string, Route>, ...flags: string[]) {
  const site = await serve({ '/': links(...Object.keys(routes), '/missing'), ...routes });
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  expect((await run('crawl', site.origin, ...flags)).code).toBe(0);
  const search = async (...words: string[]) =>
    (JSON.parse((await run('search', ...words, '--format', 'json')).stdout) as { url: string }[])
      .map(({ url }) => url.replace(site.origin, ''))
      .sort();
  return { site, cwd, run, search };
}

test('search works straight after a crawl, and prints text as text', async () => {
  const { run, search } = await crawled(SITE);
  expect(await search('kettle')).toEqual(['/notes.txt', '/odd?a=1&b=2']);
  expect(await search('kettle', '-plain')).toEqual(['/odd?a=1&b=2']);
  expect(await search('navigation')).toEqual([]);
  expect(await search('steamed')).toHaveLength(1);
  const { stdout } = await run('search', 'boils');
  expect(stdout).toContain('**boils**');
  expect(stdout).not.toContain('\u001b');
});

test('pages that a later run adds are analysed, and the earlier ones are not read again', async () => {
  const { cwd, run, search } = await crawled(SITE, '--max-pages', '2', '--index');
  expect(existsSync(join(cwd, 'crawl/library.db'))).toBe(true);
  rmSync(join(cwd, 'crawl/pages'), { recursive: true });
  await run('crawl');
  expect(await search('steamed')).toHaveLength(1);
  expect(await search('kettle')).toHaveLength(2);
  expect((await run('export')).lines().filter(({ problem }) => problem)).toEqual([]);
});

test('a huge page, a deep page and a lost file do not stop the rest', async () => {
  const { cwd, run, search } = await crawled({
    '/huge': `<p>${'haystack straw '.repeat(1_400_000)}needle`,
    '/past-the-limit': `<p>${'x '.repeat(17_000_000)}`,
    '/deep': `${'<div>'.repeat(10_000)}bottom`,
    '/lost.html': '<p>lost',
    '/fine': '<p>fine needle bottom',
  });
  const [host] = readdirSync(join(cwd, 'crawl/pages'));
  rmSync(join(cwd, 'crawl/pages', host, 'lost.html'));
  const { code, stderr } = await run('search', 'fine');
  expect(code).toBe(0);
  expect(stderr).toMatch(/past-the-limit: it is over 32 MB/);
  expect(stderr).toMatch(/lost\.html: ENOENT/);
  expect(await search('needle')).toEqual(['/fine', '/huge']);
  expect(await search('bottom')).toEqual(['/deep', '/fine']);
});

test('export gives records, Markdown files and a sitemap', async () => {
  const { site, cwd, run } = await crawled(SITE);
  const records = (await run('export')).lines();
  expect(records).toHaveLength(6);
  const green = records.find(({ title }) => title === 'Green tea');
  expect(green).toMatchObject({
    url: `${site.origin}/green`,
    status: 200,
    contentType: 'text/html',
    text: expect.stringContaining('Steamed leaves, brewed cool.'),
    category: null,
    duplicateOf: null,
    fetchedAt: expect.stringMatching(/^\d{4}-.*Z$/),
  });
  expect(records.find(({ title }) => title === 'Green again')?.duplicateOf).toBe(green?.url);

  await run('export', '--format', 'csv', '--to', 'out/pages.csv');
  const rows = parse<Record<string, string>>(readFileSync(join(cwd, 'out/pages.csv')), {
    columns: true,
    bom: true,
  });
  expect(rows.map(({ url }) => url)).toEqual(records.map(({ url }) => url));
  expect(rows.find(({ url }) => url.includes('odd'))?.title).toMatch(/^'=1\+1 "x"/);

  await run('export', '--format', 'markdown', '--to', 'md');
  const name = String(green?.file).replace('pages', 'md').replace('.html', '.md');
  expect(readFileSync(join(cwd, name), 'utf8')).toMatch(
    /^---\nurl: "http.*\ntitle: "Green tea"\n[^]*---\n\n# Sencha\n\nSteamed leaves, \*\*brewed\*\* cool\.\n$/,
  );

  const $ = load((await run('export', '--format', 'sitemap')).stdout, { xml: true });
  const listed = $('urlset > url > loc')
    .toArray()
    .map((loc) => $(loc).text().replace(site.origin, ''));
  expect(listed).toEqual(['/', '/green', '/green-copy', '/odd?a=1&b=2']);
});

test('categories become folders, whatever they are called, and narrow a search', async () => {
  const { cwd, run, search } = await crawled(SITE);
  const examples = [
    ['Tea', 'steamed leaves'],
    ['Tea', 'sencha leaves brewed cool'],
    ['../pots', 'a kettle boils'],
    ['../pots', 'plain kettle'],
  ].map(([label, text]) => JSON.stringify({ label, text }));
  writeFileSync(join(cwd, 'examples.jsonl'), examples.join('\n'));
  expect(await run('export', '--format', 'categories', '--to', 'sorted')).toMatchObject({
    code: 2,
  });
  await run('train', 'examples.jsonl', '--model', 'model.json');
  await run('classify', '--model', 'model.json');
  await run('export', '--format', 'categories', '--to', 'sorted');

  expect(readdirSync(join(cwd, 'sorted')).sort()).toEqual([
    '.rxcrawl-export',
    'Tea',
    expect.stringMatching(/^_\w*pots~/),
  ]);
  expect(readdirSync(join(cwd, 'sorted/Tea'), { recursive: true }).join()).toContain('green~.html');
  expect(await search('kettle', 'OR', 'steamed', '--category', 'tea')).toHaveLength(1);
});

test.each([
  [['export', '--format', 'markdown'], 2, '--to'],
  [['export', '--to', 'crawl/crawl.db'], 2, 'part of the crawl'],
  [['search'], 2, 'what to search for'],
  [['search', 'tea', '--limt', '3'], 2, 'limt'],
  [['search', 'tea'], 3, 'holds no crawl'],
])('%j is refused', async (args, code, cause) => {
  const ran = await rxcrawl(args, { cwd: scratch() });
  expect(ran).toMatchObject({ code, stderr: expect.stringContaining(cause) });
});

test('get shows the main text, and Markdown', async () => {
  const { origin } = await serve({ ...SITE, '/a.png': file('image/png', 'png') });
  const get = (path: string, view: string) => rxcrawl(['get', origin + path, '--as', view]);
  expect((await get('/green', 'text')).stdout).toMatch(/Steamed leaves, brewed cool\.\n$/);
  expect((await get('/green', 'markdown')).stdout).toContain('**brewed**');
  expect(await get('/a.png', 'text')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('image/png'),
  });
});
