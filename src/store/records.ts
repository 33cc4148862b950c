import type { Database } from './database.js';
import { HAS_PAGE_STATUS } from './saved-pages.js';

/** @param json A list with the fields of each record of one page. */
export function putRecords(db: Database, id: number, json: string): void {
  db.stage('INSERT OR REPLACE INTO records (id, fields) VALUES (?, ?)', id, json);
}

/** The stored records of each page that is still there, in the order in which the pages were found. */
export const storedRecords = (db: Database): Iterable<{ url: string; fields: string }> =>
  db.rows(
    `SELECT url, fields FROM records CROSS JOIN urls USING (id) WHERE ${HAS_PAGE_STATUS} ORDER BY id`,
  );
