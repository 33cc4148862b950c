import { SqliteCalendar } from '../../recrawl/calendar/sqlite-calendar.js';
import type { Database, SqlValue } from '../../store/database.js';
import { HAS_PAGE_STATUS, KEEP_FIRST_FETCH } from '../../store/saved-pages.js';
import { originOf } from '../../web/url/url.js';
import { datesOf, type DatesRow } from '../database/rows.js';

// How a row of the cluster's `urls` becomes rows of crawl.db.

const QUEUE_STATE = ['depth', 'roles', 'redirects', 'state', 'reason', 'priority', 'data'] as const;
// prettier-ignore
const OUTCOME = [
  'error_kind', 'error', 'status', 'content_type', 'bytes', 'location', 'noindex', 'nofollow',
  'counted', 'unread', 'attempts', 'elapsed_ms',
] as const;
const COPIED = [...QUEUE_STATE, ...OUTCOME];

export interface KnownUrl extends Readonly<Record<(typeof QUEUE_STATE)[number], SqlValue>> {
  readonly id: number;
  readonly revision: number;
  readonly url: string;
  readonly key: string | null;
  readonly data: string | null;
  readonly request: string | null;
  readonly referrer: string | null;
}

export interface ChangedUrl
  extends KnownUrl, DatesRow, Readonly<Record<(typeof OUTCOME)[number], SqlValue | boolean>> {
  readonly todo: string | null;
  readonly content_type: string | null;
  readonly bytes: number | null;
  readonly fetched_at: number | null;
  readonly file: string | null;
  readonly status_text: string | null;
  readonly headers: string | null;
  readonly links: string | null;
}

/** The driver hands a bigint over as text. */
export const KNOWN_COLUMNS = `id, revision::float8, url, key, request, referrer, ${QUEUE_STATE.join()}`;
export const CHANGED_COLUMNS = `${KNOWN_COLUMNS}, todo, dates, fetched_at::float8, file, status_text, headers, links,
  ${OUTCOME.join().replace('bytes', '$&::float8')}`;

const todoOf = (state: SqlValue): string | null => (state === 'queued' ? 'release' : null);

/** Adds a URL without its outcome. Until that is copied too, it counts as queued. */
export function addUrl(db: Database, row: KnownUrl): void {
  const { id, url, key, data, depth, roles, redirects, reason, priority, request } = row;
  const state = row.state === 'skipped' ? 'skipped' : 'queued';
  const host = reason === 'invalid-url' ? '' : originOf(url);
  db.stage(
    `INSERT INTO urls (id, url, key, host, data, depth, roles, redirects, state, reason, priority, request, referrer, todo)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    id,
    url,
    key && (JSON.parse(key) as string),
    host,
    data,
    depth,
    roles,
    redirects,
    state,
    reason,
    priority,
    request,
    row.referrer,
    todoOf(state),
  );
}

/** Whether the folder lacks this outcome. A row also comes again when only its depth has changed. */
export const isNewOutcome = (db: Database, { id, fetched_at }: ChangedUrl): boolean =>
  fetched_at !== null &&
  fetched_at > (db.value<number>('SELECT fetched_at FROM urls WHERE id = ?', id) ?? -1);

export function updateUrl(db: Database, row: ChangedUrl): void {
  const [calendar, { plan, listing }] = [new SqliteCalendar(db), datesOf(row)];
  if (plan) calendar.setPlan(row.id, plan);
  if (listing) calendar.setListing(row.id, listing);
  if (isNewOutcome(db, row))
    db.stage(
      `UPDATE urls SET ${KEEP_FIRST_FETCH}, fetched_at = ? WHERE id = ?`,
      row.fetched_at,
      row.id,
    );
  db.stage(
    `UPDATE urls SET ${COPIED.map((column) => `${column} = ?`).join()}, todo = ? WHERE id = ?`,
    ...COPIED.map((column) => row[column]).map((value) =>
      typeof value === 'boolean' ? Number(value) : value,
    ),
    row.todo === 'retry' ? row.todo : todoOf(row.state),
    row.id,
  );
}

export function addOutcome(
  db: Database,
  { id, status_text, headers, links }: ChangedUrl,
  file: string | undefined,
  revision: number,
): void {
  const sql = `UPDATE urls SET file = coalesce(?, iif(${HAS_PAGE_STATUS}, NULL, file)), revision = ? WHERE id = ?`;
  db.stage(sql, file ?? null, revision, id);
  if (headers === null) return;
  db.stage(
    'INSERT OR REPLACE INTO responses (id, status_text, headers, links) VALUES (?, ?, ?, ?)',
    id,
    status_text ?? '',
    headers,
    links ?? '[]',
  );
}
