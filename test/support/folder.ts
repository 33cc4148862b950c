import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readFolder } from '../../src/store/folder.js';
import { links } from './server.js';

/** The text of every file under `pages/`, by its path in the crawl folder. */
export const savedPages = (dir: string): Record<string, string> =>
  Object.fromEntries(
    readdirSync(join(dir, 'pages'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [relative(dir, path), readFileSync(path, 'utf8')]),
  );

export const query = (dir: string, sql: string): Record<string, unknown>[] =>
  readFolder(dir, (db) => db.all(sql));

/** `/` and the pages `/1` to `/N` that it links to, each different. */
export function wideSite(count: number, size = 10): Record<string, string> {
  const paths = Array.from({ length: count }, (_, index) => `/${index + 1}`);
  const pages = paths.map((path) => [path, `${path} `.padEnd(size, '.')]);
  return { '/': links(...paths), ...Object.fromEntries(pages) };
}
