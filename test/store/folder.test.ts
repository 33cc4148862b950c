import { copyFileSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../src/store/database.js';
import { openForWriting } from '../../src/store/folder.js';
import { rxcrawl } from '../support/cli.js';
import { query, savedPages } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve } from '../support/server.js';

const AWKWARD = [
  '/blog',
  '/blog/',
  '/blog/post',
  '/A.html',
  '/a.html',
  '/p?x=1',
  '/p?x=2',
  `/${'n'.repeat(400)}`,
  '/CON',
  '/a:b',
  '/a*b',
  '/dot.',
  '/report',
  '/%2e%2e%2f%2e%2e%2fx',
  '/..%5c..%5cx',
  '/a%00b',
];

test('awkward URLs get legal files of their own, the same in any order', async () => {
  const { origin } = await serve({
    '/report': file('application/pdf', '/report'),
    '*': (request, response) => reply(200, request.url)(request, response),
  });
  const save = async (paths: string[]) => {
    const cwd = scratch();
    await rxcrawl(['crawl', '-c', '1', ...paths.map((path) => origin + path)], { cwd });
    expect(readdirSync(cwd)).toEqual(['crawl']);
    return savedPages(join(cwd, 'crawl'));
  };
  const saved = await save(AWKWARD);
  expect(await save(AWKWARD.toReversed())).toEqual(saved);
  expect(Object.values(saved).sort()).toEqual(AWKWARD.toSorted());
  expect(new Set(Object.keys(saved).map((name) => name.toLowerCase())).size).toBe(AWKWARD.length);
  for (const [name, path] of Object.entries(saved)) {
    expect(name).toMatch(path === '/report' ? /\.pdf$/ : /\.html$/);
    expect(name).not.toMatch(/[:*?\\]|\/con\.|\.\/|[^/]{256}/i);
  }
});

test('crawl.db answers plain SQL, and holds no secret', async () => {
  const { origin } = await serve({
    '/': reply(200, `${links('/a')}<img src="/i.png">`, { etag: 'v1', 'set-cookie': 'id=SECRET' }),
    '/a': links('/'),
  });
  const dir = scratch();
  const seed = origin.replace('//', '//me:SECRET@');
  const ran = await rxcrawl(['crawl', seed, '-o', dir, '--assets', '-H', 'X-Key: SECRET']);
  expect(query(dir, 'PRAGMA user_version')).toEqual([{ user_version: 3 }]);
  expect(
    query(
      dir,
      `SELECT url, state, status, depth, headers ->> 'etag' AS etag FROM urls
       JOIN responses USING (id) WHERE fetched_at > 0 AND elapsed_ms >= 0 ORDER BY url`,
    ),
  ).toEqual([
    { url: `${origin}/`, state: 'fetched', status: 200, depth: 0, etag: 'v1' },
    { url: `${origin}/a`, state: 'fetched', status: 200, depth: 1, etag: null },
    expect.objectContaining({ url: `${origin}/i.png`, status: 404 }),
  ]);
  expect(query(dir, 'SELECT source, target, embedded FROM links ORDER BY 1, 2')).toEqual([
    { source: `${origin}/`, target: `${origin}/a`, embedded: 0 },
    { source: `${origin}/`, target: `${origin}/i.png`, embedded: 1 },
    { source: `${origin}/a`, target: `${origin}/`, embedded: 0 },
  ]);
  expect(readFileSync(join(dir, 'crawl.db'), 'latin1') + ran.stdout + ran.stderr).not.toContain(
    'SECRET',
  );
  expect((await rxcrawl(['crawl', '-o', dir])).stderr).toContain('credentials');
});

function runSql(path: string, sql: string): void {
  const db = new Database(path);
  db.exec(sql);
  db.close();
}

test.each([
  ['newer', (path: string) => runSql(path, 'PRAGMA user_version = 999'), 'Upgrade rxcrawl'],
  ['foreign', (path: string) => runSql(path, 'PRAGMA application_id = 7'), 'not a database of'],
  ['overwritten', (path: string) => writeFileSync(path, 'some notes '.repeat(20)), 'damaged'],
  ['cut short', (path: string) => truncateSync(path, 9000), 'damaged'],
])('a crawl.db that is %s is refused and left as it is', async (_, spoil, cause) => {
  const { origin } = await serve({});
  const dir = scratch();
  const path = join(dir, 'crawl.db');
  const sound = scratch();
  openForWriting(sound).close();
  copyFileSync(join(sound, 'crawl.db'), path);
  spoil(path);
  const before = readFileSync(path);
  for (const args of [['crawl', origin], ['status']]) {
    const ran = await rxcrawl([...args, '-o', dir]);
    expect(ran).toMatchObject({ code: 3, stderr: expect.stringContaining(cause) });
  }
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('the empty crawl.db of a run killed at its start is no crawl, and no obstacle', async () => {
  const { origin } = await serve({ '/': 'home' });
  const dir = scratch();
  writeFileSync(join(dir, 'crawl.db'), '');
  const status = await rxcrawl(['status', '-o', dir]);
  expect(status).toMatchObject({ code: 3, stderr: expect.stringContaining('holds no crawl') });
  expect((await rxcrawl(['crawl', origin, '-o', dir])).code).toBe(0);
});

test('closing leaves all in crawl.db itself, and drops what is not committed', () => {
  const [dir, copy] = [scratch(), scratch()];
  const dropped = openForWriting(dir);
  dropped.db.stage(`INSERT INTO notes VALUES ('dropped', '')`);
  dropped.close();
  const kept = openForWriting(dir);
  kept.db.stage(`INSERT INTO notes VALUES ('kept', '')`);
  kept.db.commit();
  kept.close();
  copyFileSync(join(dir, 'crawl.db'), join(copy, 'crawl.db'));
  expect(query(copy, 'SELECT name FROM notes')).toEqual([
    { name: 'kept' },
    { name: 'secrets-removed' },
  ]);
});

test('a file cannot be a crawl folder', () => {
  const path = join(scratch(), 'notes.txt');
  writeFileSync(path, '');
  expect(() => openForWriting(path)).toThrow('a file is in its way');
});
