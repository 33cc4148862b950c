import { inflateSync } from 'node:zlib';
import type { Database } from '../store/database.js';
import { IS_ONLY_SITEMAP } from '../store/roles.js';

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

export interface Schedule {
  /** How many pages are due by each time, counted from now. */
  readonly due: Readonly<Record<'now' | 'hour' | 'day' | 'week' | 'later', number>>;
  /** ISO 8601: when the next page is due, or was. */
  readonly nextDueAt: string | null;
}

const HOUR = 3_600_000;

export function scheduleOf(db: Database, now: number): Schedule {
  const { next, ...due } = db.get<Schedule['due'] & { next: number | null }>(
    `SELECT min(due_at) AS next, count(*) FILTER (WHERE due_at <= ?1) AS now,
       count(*) FILTER (WHERE due_at > ?1 AND due_at <= ?2) AS hour,
       count(*) FILTER (WHERE due_at > ?2 AND due_at <= ?3) AS day,
       count(*) FILTER (WHERE due_at > ?3 AND due_at <= ?4) AS week,
       count(*) FILTER (WHERE due_at > ?4) AS later
     FROM plans JOIN urls USING (id) WHERE state != 'skipped' AND NOT ${IS_ONLY_SITEMAP}`,
    ...[0, HOUR, 24 * HOUR, 7 * 24 * HOUR].map((span) => now + span),
  ) as Schedule['due'] & { next: number | null };
  return { due, nextDueAt: next === null ? null : new Date(next).toISOString() };
}
