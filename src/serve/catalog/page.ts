import { closeSync, openSync, readSync } from 'node:fs';
import { decodeText } from '../../web/http/decode.js';
import type { Database } from '../../store/database.js';
import { pathOf, type SavedPages } from '../../store/saved-pages.js';
import { ENTRY_COLUMNS, type Entry } from './catalog.js';

// What there is to know of one URL. `db` is browse.db and `library` is library.db.

export interface Page extends Entry {
  readonly error: string | null;
  readonly location: string | null;
  readonly file: string | null;
  readonly attempts: number;
  readonly noindex: number;
  readonly nofollow: number;
  readonly dueAt: number | null;
  readonly statusText: string | null;
  readonly headers: Readonly<Record<string, string>>;
}

export function pageById(db: Database, id: number): Page | undefined {
  const row = db.get<Omit<Page, 'headers'> & { headers: string | null }>(
    `SELECT ${ENTRY_COLUMNS}, error, location, file, attempts, noindex, nofollow, due_at AS dueAt,
       status_text AS statusText, headers
     FROM crawl.urls LEFT JOIN crawl.responses USING (id) LEFT JOIN crawl.plans USING (id) WHERE id = ?`,
    id,
  );
  return row && { ...row, headers: JSON.parse(row.headers ?? '{}') as Page['headers'] };
}

export const idOfUrl = (db: Database, url: string): number | undefined =>
  db.value('SELECT id FROM crawl.urls WHERE coalesce(key, url) = ?', url);

export const idOfDocument = (library: Database, url: string): number | undefined =>
  library.value('SELECT id FROM documents WHERE url = ?', url);

/** A row of a list, with its `place`: the next page starts after that of the last row. */
export interface Placed extends Entry {
  readonly place: number;
  readonly embedded?: number;
}

export const linksOut = (db: Database, id: number, after: number, limit: number): Placed[] =>
  db.all(
    `SELECT ${ENTRY_COLUMNS}, place, target < 0 AS embedded FROM (
       SELECT link.key + 1 AS place, link.value AS target FROM crawl.responses, json_each(links) AS link
       WHERE responses.id = ? AND link.key >= ? LIMIT ?
     ) CROSS JOIN crawl.urls ON urls.id = abs(target)`,
    id,
    after,
    limit,
  );

export const linksIn = (db: Database, id: number, after: number, limit: number): Placed[] =>
  db.all(
    `SELECT ${ENTRY_COLUMNS}, urls.id AS place FROM backlinks CROSS JOIN crawl.urls ON urls.id = backlinks.rowid
     WHERE backlinks MATCH ? AND backlinks.rowid > CAST(? AS INTEGER) ORDER BY backlinks.rowid LIMIT ?`,
    String(id),
    after,
    limit,
  );

export const countLinksIn = (db: Database, id: number): number =>
  db.value<number>('SELECT count(*) FROM backlinks WHERE backlinks MATCH ?', String(id)) ?? 0;

export interface Summary {
  readonly title: string;
  readonly description: string;
  readonly language: string;
  readonly problem: string | null;
  readonly category: string | null;
}

export const summaryOf = (library: Database, id: number): Summary | undefined =>
  library.get(
    'SELECT title, description, language, problem, category FROM documents WHERE id = ?',
    id,
  );

export const mainTextOf = (library: Database, id: number, most: number): string | undefined =>
  library.value('SELECT substr(text, 1, ?) FROM texts WHERE id = ?', most, id);

/** The other pages of its group of duplicates. */
export const duplicatesOf = (
  library: Database,
  id: number,
  after: number,
  limit: number,
): Placed[] =>
  library.all(
    `WITH original AS (SELECT coalesce(duplicate_of, id) AS id FROM documents WHERE id = ?1)
     SELECT ${ENTRY_COLUMNS}, id AS place FROM crawl.urls WHERE id != ?1 AND id > ?2 AND id IN (
       SELECT id FROM original UNION ALL SELECT id FROM documents WHERE duplicate_of IN original
     ) ORDER BY id LIMIT ?3`,
    id,
    after,
    limit,
  );

export const countVisits = (db: Database, id: number): number =>
  db.value<number>('SELECT count(*) FROM crawl.visits WHERE url_id = ?', id) ?? 0;

/** The first bytes of a saved file, as text. */
export function sourceOf(
  saved: SavedPages,
  file: string,
  contentType: string,
  most: number,
): string {
  const descriptor = openSync(pathOf(saved, file), 'r');
  try {
    const buffer = Buffer.alloc(most);
    const bytes = buffer.subarray(0, readSync(descriptor, buffer));
    return decodeText(bytes, { contentType, defaultEncoding: saved.defaultEncoding });
  } finally {
    closeSync(descriptor);
  }
}
