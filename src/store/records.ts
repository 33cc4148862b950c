import { clutterOf } from './corpus.js';
import type { Database } from './database.js';
import { HAS_PAGE_STATUS } from './saved-pages.js';

/** What was scraped from one page. It is committed with the page, in place of what was before. */
export interface PageRecords {
  /** JSON objects. */
  readonly items: readonly object[];
  /** The same for two pages that have the same text and the same records. */
  readonly digest?: string | undefined;
}

export function putRecords(db: Database, id: number, { items, digest }: PageRecords): void {
  const sql = 'INSERT OR REPLACE INTO records (id, fields, digest) VALUES (?, ?, ?)';
  db.stage(sql, id, JSON.stringify(items), digest ?? null);
}

/** On a row of `records` and `urls`: a plainer URL has the same text and records, so this one gives no rows. */
export const IS_REPEAT = `EXISTS (SELECT 1 FROM records AS other CROSS JOIN urls AS its USING (id)
  WHERE other.digest = records.digest AND ${HAS_PAGE_STATUS.replaceAll('urls.', 'its.')}
    AND (${clutterOf('its.url')}, its.id) < (${clutterOf('urls.url')}, urls.id))`;

/** The stored records of each page that is still there, in the order in which the pages were found. */
export const storedRecords = (db: Database): Iterable<{ url: string; fields: string }> =>
  db.rows(`SELECT url, fields FROM records CROSS JOIN urls USING (id)
    WHERE ${HAS_PAGE_STATUS} AND NOT ${IS_REPEAT} ORDER BY id`);
