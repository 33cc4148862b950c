import {
  closeSync,
  cpSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/cli.js';
import { asReleased, classified, runSql } from '../support/library.js';
import { scratch } from '../support/scratch.js';
import { links, serve } from '../support/server.js';

function removeCrawl(dir: string): void {
  for (const name of readdirSync(dir))
    if (/^(crawl\.db|pages)/.test(name)) rmSync(join(dir, name), { recursive: true });
}

/** Overwrites the first page of a table, which only a query that reads it will notice. */
function damage(path: string, table: string): void {
  const page = runSql(path, `SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`) as number;
  const file = openSync(path, 'r+');
  writeSync(file, Buffer.alloc(4096, 0xee), 0, 4096, (page - 1) * 4096);
  closeSync(file);
}

async function expectServed(dir: string, path: string, text: string, not = '\0'): Promise<void> {
  const { child, done } = start(['serve', '--port', '0', '-o', dir]);
  const [address] = await once(child.stdout!, 'data');
  const view = async () => (await fetch(new URL(path, String(address).trim()))).text();
  await expect.poll(view, { timeout: 20_000 }).toContain(text);
  expect(await view()).not.toContain(not);
  child.kill();
  expect((await done).code).toBe(0);
}

test.each(['today', 'a release'])(
  'derived files of %s are not taken for another crawl’s',
  async (maker) => {
    const { dir, site, run, found } = await classified();
    await expectServed(dir, '/urls', `${site.origin}/green`);
    if (maker !== 'today') asReleased(dir);
    removeCrawl(dir);
    const other = await serve({ '/': links('heron'), '/heron': '<p>A heron eats no leaves' });
    await run('crawl', other.origin);
    // Then neither crawl has an id to go by.
    if (maker !== 'today') asReleased(dir, ['crawl.db']);
    expect(await found('leaves')).toEqual([{ url: `${other.origin}/heron`, category: null }]);
    await expectServed(dir, '/urls', `${other.origin}/heron`, '/green');
  },
);

test('nor for a new crawl of the same site', async () => {
  const { dir, site, pages, run, found } = await classified();
  removeCrawl(dir);
  pages['/green'] = '<p>Matcha powders';
  await run('crawl', site.origin);
  expect([await found('steamed'), await found('matcha')]).toMatchObject([[], [{}]]);
});

test('a crawl that is put back from a backup does not keep the later texts', async () => {
  const { dir, pages, run, found } = await classified();
  const backup = scratch();
  cpSync(dir, backup, { recursive: true, filter: (path) => !path.includes('library.db') });
  pages['/green'] = '<p>Matcha powder';
  await run('recrawl', '--all');
  expect(await found('matcha')).toMatchObject([{ category: expect.any(String) }]);
  removeCrawl(dir);
  cpSync(backup, dir, { recursive: true });
  expect([await found('steamed'), await found('matcha')]).toMatchObject([[{}], []]);
});

test('a library from a release keeps its model and categories, and the text of files that are gone', async () => {
  const { dir, run, found } = await classified();
  asReleased(dir);
  rmSync(join(dir, 'pages'), { recursive: true });
  expect(await run('search', 'steamed')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('cannot read 3 saved files'),
  });
  expect(await found('steamed')).toMatchObject([{ category: 'tea' }]);
});

test('a library from another version of the analysis reads its pages again, and keeps its model', async () => {
  const { dir, run } = await classified();
  const library = join(dir, 'library.db');
  runSql(library, `UPDATE texts SET text = 'outdated'`);
  runSql(library, `UPDATE notes SET value = '0' WHERE name = 'analysis-version'`);
  expect((await run('export')).lines()).toContainEqual(
    expect.objectContaining({ text: 'Steamed leaves', category: 'tea' }),
  );
});

test.each([
  ['overwritten', (path) => writeFileSync(path, 'some notes '.repeat(500)), null],
  ['cut short', (path) => truncateSync(path, statSync(path).size / 2), null],
  ['damaged in its texts', (path) => damage(path, 'texts'), 'tea'],
  ['damaged in its index', (path) => damage(path, 'search_data'), 'tea'],
])('a library that is %s is made again', async (_, spoil, category) => {
  const { dir, run, found } = await classified();
  spoil(join(dir, 'library.db'));
  expect(await run('search', 'steamed')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('is damaged, so'),
  });
  expect(await found('steamed')).toMatchObject([{ category }]);
});

test('an export from a damaged library prints each page once', async () => {
  const { dir, run } = await classified();
  const { stdout } = await run('export', '--format', 'csv');
  damage(join(dir, 'library.db'), 'texts');
  expect(await run('export', '--format', 'csv')).toMatchObject({ code: 0, stdout });
});

test('damage to crawl.db is not blamed on the library', async () => {
  const { dir, run } = await classified();
  damage(join(dir, 'crawl.db'), 'urls');
  expect(await run('export')).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/crawl\.db: .*damaged/),
  });
  expect(runSql(join(dir, 'library.db'), 'SELECT count(*) FROM documents')).toBe(3);
});

test('serve makes damaged files again as it meets the damage', async () => {
  const { dir, site } = await classified();
  await expectServed(dir, '/urls', `${site.origin}/green`);
  damage(join(dir, 'browse.db'), 'entries');
  await expectServed(dir, '/urls', `${site.origin}/green`);
  damage(join(dir, 'library.db'), 'texts');
  await expectServed(dir, '/search?q=steamed', 'leaves');
});

test.each(['today', 'a release'])(
  'pages that were away for %s are read when they are back',
  async (reader) => {
    const { dir, run, found } = await classified();
    runSql(join(dir, 'library.db'), `DELETE FROM documents`);
    runSql(join(dir, 'library.db'), `DELETE FROM texts`);
    for (const index of ['search', 'search_titles', 'search_sections', 'entries'])
      runSql(join(dir, 'library.db'), `DELETE FROM ${index}`);
    runSql(join(dir, 'library.db'), `DELETE FROM notes WHERE name IN ('analysed', 'concluded')`);
    renameSync(join(dir, 'pages'), join(dir, 'away'));
    expect(await found('steamed')).toEqual([]);
    expect((await run('search', 'steamed')).stderr).toContain('cannot read 3 saved files');
    if (reader !== 'today') asReleased(dir);
    renameSync(join(dir, 'away'), join(dir, 'pages'));
    expect(await found('steamed')).toMatchObject([{ category: 'tea' }]);
    expect((await run('search', 'steamed')).stderr).toBe('');
  },
);
