import { inflateSync } from 'node:zlib';
import type { Database } from '../store/database.js';

export interface ChangeRecord {
  readonly url: string;
  readonly at: number;
  readonly change: 'new' | 'changed' | 'gone';
  /** The main text before and after, where the page has one and it was kept. */
  readonly before: string | undefined;
  readonly after: string | undefined;
}

interface Row extends Pick<ChangeRecord, 'url' | 'at' | 'change'> {
  readonly id: number;
}

/** Streams the changes that recrawls have found since a time, oldest first; of one URL, or of all. */
export function* changesSince(db: Database, since: number, urlId?: number): Iterable<ChangeRecord> {
  const rows = db.rows<Row>(
    `SELECT id, url, at, change FROM visits CROSS JOIN urls ON id = url_id
     WHERE change != 'unchanged' AND at >= ? ${urlId === undefined ? '' : 'AND url_id = ?'} ORDER BY at, id`,
    ...(urlId === undefined ? [since] : [since, urlId]),
  );
  for (const { id, url, at, change } of rows) {
    const [after, before] = db
      .all<{ text: Uint8Array | null }>(
        'SELECT text FROM versions WHERE url_id = ? AND at <= ? ORDER BY rowid DESC LIMIT 2',
        id,
        at,
      )
      .map(({ text }) => (text ? inflateSync(text).toString() : undefined));
    if (change === 'changed') yield { url, at, change, before, after };
    else yield { url, at, change, before: undefined, after: change === 'new' ? after : undefined };
  }
}
