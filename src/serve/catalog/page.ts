import type { Database } from '../../store/database.js';
import { FORWARDS_TO } from '../../store/saved-pages.js';
import { VISIT_FAILURE } from '../../store/status.js';
import { normalizeEscapes } from '../../web/url/url.js';
import { ENTRY_COLUMNS, type Entry } from './catalog.js';

// What there is to know of one URL. `db` is browse.db and `library` is library.db.

export interface Page extends Entry {
  readonly error: string | null;
  /** Where it redirects or forwards to. */
  readonly location: string | null;
  readonly file: string | null;
  readonly attempts: number;
  readonly noindex: number;
  readonly nofollow: number;
  /** It is HTML, but was fetched only as what another page embeds. */
  readonly unread: number;
  readonly dueAt: number | null;
  readonly statusText: string | null;
  readonly headers: Readonly<Record<string, string>>;
}

export function pageById(db: Database, id: number): Page | undefined {
  const row = db.get<Omit<Page, 'headers'> & { headers: string | null }>(
    `SELECT ${ENTRY_COLUMNS}, error, coalesce(location, ${FORWARDS_TO}) AS location, file, attempts,
       noindex, nofollow, unread, due_at AS dueAt, status_text AS statusText, headers
     FROM crawl.urls LEFT JOIN crawl.responses USING (id) LEFT JOIN crawl.plans USING (id) WHERE id = ?`,
    id,
  );
  return row && { ...row, headers: JSON.parse(row.headers ?? '{}') as Page['headers'] };
}

export const idOfUrl = (db: Database, url: string): number | undefined =>
  db.value('SELECT id FROM crawl.urls WHERE coalesce(key, url) = ?', normalizeEscapes(url));

export const idOfDocument = (library: Database, url: string): number | undefined =>
  library.value('SELECT id FROM documents WHERE url = ?', url);

/** The ids of a page's links, in the page's order. The id of what it embeds is negated. */
export const linksOut = (db: Database, id: number): number[] =>
  JSON.parse(
    db.value<string>('SELECT links FROM crawl.responses WHERE id = ?', id) ?? '[]',
  ) as number[];

export interface Summary {
  readonly title: string;
  readonly description: string;
  readonly language: string;
  readonly category: string | null;
}

export const summaryOf = (library: Database, id: number): Summary | undefined =>
  library.get('SELECT title, description, language, category FROM documents WHERE id = ?', id);

/** The other pages of its group of duplicates. */
export const duplicatesOf = (library: Database, id: number): number[] =>
  library.ids(
    `WITH original AS (SELECT coalesce(duplicate_of, id) AS id FROM documents WHERE id = ?1)
     SELECT id FROM original UNION SELECT id FROM documents WHERE duplicate_of IN original EXCEPT SELECT ?1`,
    id,
  );

export interface Visit {
  readonly at: number;
  /** The status or the kind of failure, if it went wrong. */
  readonly failure: string | null;
  readonly error: string | null;
}

/** The visits of recrawls, the latest first. */
export const visitsOf = (db: Database, id: number): Visit[] =>
  db.all(
    `SELECT at, ${VISIT_FAILURE} AS failure, error FROM crawl.visits WHERE url_id = ? ORDER BY rowid DESC`,
    id,
  );
