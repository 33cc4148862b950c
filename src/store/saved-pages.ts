import { readFileSync, statSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { codeOf, messageOf } from '../errors.js';
import type { TextOptions } from '../text/main-text/selectors.js';
import { decodeText } from '../web/http/decode.js';
import { NOTE } from '../web/http/http.js';
import type { Database } from './database.js';
import { IS_ONLY_EMBEDDED } from './roles.js';
import { storedSelectors } from './selectors.js';

/** `isPageStatus`, in SQL. */
export const HAS_PAGE_STATUS = `(urls.status BETWEEN 200 AND 299 AND urls.status NOT IN (204, 205))`;

/** A URL whose last answer was saved. A page that is gone keeps its file, but is not one of these. */
export const IS_SAVED = `(urls.file IS NOT NULL AND ${HAS_PAGE_STATUS})`;

/** For each update that replaces `fetched_at`, so that a page that is fetched again is not taken for new. */
export const KEEP_FIRST_FETCH = `first_fetched_at = coalesce(first_fetched_at, iif(${HAS_PAGE_STATUS}, fetched_at, NULL))`;

/** Where a forwarding page leads; NULL for any other URL. */
export const FORWARDS_TO = `(SELECT headers ->> '${NOTE.forwardsTo}' FROM responses AS own WHERE own.id = urls.id)`;

/** Saved, and no forwarding page, which only stands for its target. */
export const HAS_CONTENT = `(${IS_SAVED} AND ${FORWARDS_TO} IS NULL)`;

/** What it takes to read a saved body. */
export interface SavedFile {
  readonly url: string;
  readonly file: string;
  readonly mediaType: string;
  /** The whole header, or else the media type. */
  readonly contentType: string;
  readonly bytes: number;
}

/** For `FROM urls LEFT JOIN responses USING (id)`. */
export const SAVED_FILE_COLUMNS = `urls.url, urls.file, urls.content_type AS mediaType, urls.bytes,
  coalesce(nullif(responses.headers ->> 'content-type', ''), urls.content_type) AS contentType`;

/** What is needed to read a crawl folder's saved files. */
export interface SavedPages {
  readonly dir: string;
  readonly defaultEncoding: string | undefined;
  readonly selectors: TextOptions;
}

/** @param schema The name under which crawl.db is open. */
export function savedPagesOf(dir: string, db: Database, schema: 'main' | 'crawl'): SavedPages {
  const sql = `SELECT value ->> '$."default-encoding"[#-1]' FROM ${schema}.notes WHERE name = 'flags'`;
  return { dir, defaultEncoding: db.value<string>(sql), selectors: storedSelectors(dir) };
}

/** The path of a saved file. A folder may come from someone else, so a name cannot lead out of it. */
export function pathOf({ dir }: Pick<SavedPages, 'dir'>, file: string): string {
  const path = resolve(dir, file);
  if (!path.startsWith(resolve(dir, 'pages') + sep)) throw new Error(`${file} is not under pages/`);
  return path;
}

/** A saved file that holds less than was written to it, as after a power cut. */
export class ShortFileError extends Error {}

/**
 * The path by which to read a saved file. It throws if that is missing or short. One that is longer
 * than its row says is whole: it is a newer copy, whose outcome is not committed yet.
 */
export function wholePathOf(
  saved: Pick<SavedPages, 'dir'>,
  { file, bytes }: Pick<SavedFile, 'file' | 'bytes'>,
): string {
  const path = pathOf(saved, file);
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`${file} is not a file`);
  if (stats.size < bytes) throw new ShortFileError(`${file} is cut short`);
  return path;
}

export function isWhole(...[saved, page]: Parameters<typeof wholePathOf>): boolean {
  try {
    wholePathOf(saved, page);
    return true;
  } catch {
    return false;
  }
}

/** The ids of the saved pages whose files are missing or short. */
export function lostPages(dir: string, db: Database): number[] {
  // A file of another name is in a place that the pipeline chose.
  const sql = `SELECT id, file, bytes FROM urls WHERE ${IS_SAVED} AND file GLOB 'pages/*'`;
  const lost: number[] = [];
  for (const page of db.rows<{ id: number; file: string; bytes: number }>(sql))
    if (!isWhole({ dir }, page)) lost.push(page.id);
  return lost;
}

export const readSavedText = (saved: SavedPages, page: SavedFile): string =>
  decodeText(readFileSync(wholePathOf(saved, page)), {
    contentType: page.contentType,
    defaultEncoding: saved.defaultEncoding,
  });

/** The saved HTML and XML pages, in the order in which they were found. */
export const savedMarkup = (crawl: Database): Iterable<SavedFile> =>
  crawl.rows(`SELECT ${SAVED_FILE_COLUMNS} FROM urls LEFT JOIN responses USING (id)
    WHERE ${HAS_CONTENT} AND (content_type = 'text/html' OR content_type LIKE '%xml') AND NOT ${IS_ONLY_EMBEDDED} ORDER BY id`);

/** The ids of a page's links, in the page's order. The id of what it embeds is negated. */
export const linksOut = (db: Database, id: number): number[] =>
  JSON.parse(db.value<string>('SELECT links FROM responses WHERE id = ?', id) ?? '[]') as number[];

/** The warning for a saved file that cannot be read. The work goes on without it. */
export const leftOut = (url: string, file: string, error: unknown): string =>
  `left out ${url}: ${codeOf(error) === 'ENOENT' ? `${file} is missing` : messageOf(error)}`;
