import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'vitest';
import { LIBRARY_FORMAT } from '../../src/analysis/library.js';
import { Database } from '../../src/store/database.js';
import { filesOf } from '../../src/store/read-only.js';
import { CRAWL_FORMAT } from '../../src/store/schema.js';
import { rxcrawl } from './cli.js';
import { scratch } from './scratch.js';
import { links, listen, type Route } from './server.js';

const MODEL = [
  ['tea', 'steamed leaves'],
  ['tea', 'green leaves'],
  ['pots', 'a kettle boils'],
  ['pots', 'an iron kettle'],
].map(([label, text]) => JSON.stringify({ label, text }));

const PAGES: Record<string, Route> = {
  '/': links('green', 'pot'),
  '/green': '<p>Steamed leaves',
  '/pot': '<p>A kettle',
};

async function makeOriginal() {
  const pages = { ...PAGES };
  const site = await listen(pages);
  site.server.unref();
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  writeFileSync(join(cwd, 'examples.jsonl'), MODEL.join('\n'));
  await Promise.all([
    run('crawl', site.origin),
    run('train', 'examples.jsonl', '--model', 'model.json'),
  ]);
  expect((await run('classify', '--model', 'model.json')).code).toBe(0);
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => [relative(cwd, path), readFileSync(path)] as const);
  return { site, pages, files };
}

let original: Awaited<ReturnType<typeof makeOriginal>> | undefined;

/** A folder with a crawl of three pages, which are analysed and have categories. It is made once, and then copied. */
export async function classified() {
  const { site, pages, files } = (original ??= await makeOriginal());
  Object.assign(pages, PAGES);
  const cwd = scratch();
  for (const [name, bytes] of files) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), bytes);
  }
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  const found = async (word: string) =>
    (
      JSON.parse((await run('search', word, '--format', 'json')).stdout) as Record<
        string,
        unknown
      >[]
    ).map(({ url, category }) => ({ url, category }));
  return { cwd, dir: join(cwd, 'crawl'), site, pages, run, found };
}

/** Runs one statement, and leaves all of the database in its main file. */
export function runSql(path: string, sql: string): unknown {
  const db = new Database(path);
  const value = db.value(sql);
  db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  db.close();
  return value;
}

const FORMATS = {
  'crawl.db': CRAWL_FORMAT,
  'library.db': LIBRARY_FORMAT,
};

/** Rewrites a folder's databases in version 1 of their formats, with the rows that they have. */
export function asReleased(dir: string, names = Object.keys(FORMATS)): void {
  // A released browse.db is emptied on opening, whatever it holds.
  const browse = join(dir, 'browse.db');
  if (existsSync(browse)) runSql(browse, 'PRAGMA user_version = 1');
  for (const name of names.filter((file) => existsSync(join(dir, file)))) {
    const format = FORMATS[name as keyof typeof FORMATS];
    const [path, old] = [join(dir, name), join(scratch(), name)];
    const db = new Database(old);
    db.migrate({ ...format, migrations: format.migrations.slice(0, 1) });
    db.close();
    // Only outside its defensive mode does SQLite let the tables of an index be copied.
    const raw = new DatabaseSync(old, { defensive: false, enableForeignKeyConstraints: false });
    const column = (sql: string, ...values: string[]) =>
      raw
        .prepare(sql)
        .all(...values)
        .map((row) => String(row.name));
    raw.prepare('ATTACH ? AS today').get(path);
    const tables = `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'shadow') AND name NOT LIKE 'sqlite%'`;
    for (const table of column(tables)) {
      const columns = column(`SELECT name FROM pragma_table_info(?, 'main')`, table).join();
      raw.exec(`REPLACE INTO main.${table} SELECT ${columns} FROM today.${table}`);
    }
    raw.exec(`DELETE FROM main.notes WHERE name IN ('provenance', 'analysis-version', 'secrets-removed', 'private');
      DETACH today; PRAGMA wal_checkpoint(TRUNCATE)`);
    raw.close();
    for (const file of filesOf(path)) rmSync(file, { force: true });
    copyFileSync(old, path);
  }
}
