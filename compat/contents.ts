// What a crawl holds, in forms for `toMatchObject`. That lets an object gain fields, but fails on
// a field that is lost or changed, and on a list of another length.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Cli, Row } from './cli.js';

export const without = (row: Row, ...names: string[]): Row =>
  Object.fromEntries(Object.entries(row).filter(([name]) => !names.includes(name)));

export const byUrl = (rows: Row[]): Row[] =>
  rows.toSorted((a, b) => (String(a.url) < String(b.url) ? -1 : 1));

/** The path and bytes of each file in a folder. */
export const filesIn = (dir: string): [path: string, bytes: string][] =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .toSorted()
    .map((path) => [relative(dir, path), readFileSync(path, 'latin1')]);

/** Reads crawl.db as a user's own SQL does, with none of rxcrawl's code. */
export function select(dir: string, sql: string): Row[] {
  const db = new DatabaseSync(join(dir, 'crawl.db'), { readOnly: true });
  try {
    return db.prepare(sql).all();
  } finally {
    db.close();
  }
}

/** All that two crawls of one site have in common, whenever and in whatever order they ran. */
export async function pagesOf(cli: Cli, dir: string) {
  const records = byUrl(await cli.jsonLines('export', '--dir', dir));
  return {
    // Which of two copies is the original depends on which came first.
    records: records.map((record) => without(record, 'fetchedAt', 'nextFetchAt', 'duplicateOf')),
    bodies: records.map(({ file }) => readFileSync(join(dir, String(file)), 'latin1')),
    urls: select(
      dir,
      'SELECT url, depth, state, status, reason, error_kind FROM urls ORDER BY url',
    ),
    links: select(dir, 'SELECT source, target, embedded FROM links ORDER BY 1, 2, 3'),
  };
}

export const urlsThat = (dir: string, condition: string): unknown[] =>
  select(dir, `SELECT url FROM urls WHERE ${condition}`).map(({ url }) => url);
