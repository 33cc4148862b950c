import { Ledger } from '../../scrape/ledger.js';
import { SqliteShelf } from '../../scrape/shelf.js';
import type { Database, SqlValue } from '../../store/database.js';
import { putAlso, type Harvest } from '../../store/records.js';
import { HAS_PAGE_STATUS } from '../../store/saved-pages.js';
import { originOf } from '../../web/url/url.js';
import { DEFAULTS } from '../../defaults.js';
import { firstPlan, withBounds } from '../../recrawl/calendar/plan.js';
import { boundsNote } from '../../recrawl/calendar/planner.js';
import { SqliteCalendar } from '../../recrawl/calendar/sqlite-calendar.js';
import { noteOf, setNote } from '../../store/notes.js';
import { isOnlySitemap } from '../../store/roles.js';
import { httpDate, type Headers } from '../../web/http/http.js';
import type { QueuedRequest } from '../../web/http/queued-request.js';

// How a row of the cluster's `urls` becomes rows of crawl.db.

const QUEUE_STATE = ['depth', 'roles', 'redirects', 'state', 'reason', 'priority', 'data'] as const;
// prettier-ignore
const OUTCOME = [
  'error_kind', 'error', 'status', 'content_type', 'bytes', 'location', 'noindex', 'nofollow',
  'counted', 'unread', 'attempts', 'fetched_at', 'elapsed_ms',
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
  extends KnownUrl, Readonly<Record<(typeof OUTCOME)[number], SqlValue | boolean>> {
  readonly todo: string | null;
  readonly records: string | null;
  readonly roles: number;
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
export const CHANGED_COLUMNS = `${KNOWN_COLUMNS}, todo, records, file, status_text, headers, links,
  ${OUTCOME.join().replace(/bytes|fetched_at/g, '$&::float8')}`;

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
  fetched_at !== null && fetched_at !== db.value('SELECT fetched_at FROM urls WHERE id = ?', id);

export function updateUrl(db: Database, row: ChangedUrl): void {
  const { records, also } = JSON.parse(row.records ?? '{}') as Harvest;
  if (records) new Ledger(new SqliteShelf(db)).put(row.id, records);
  putAlso(db, also);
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

/** Gives each page the due time that a crawl into the folder would have given it. */
export function addPlans(db: Database, outcomes: readonly ChangedUrl[]): void {
  const calendar = new SqliteCalendar(db);
  // A recrawl applies its own bounds to all plans, unless this note says that they have them.
  const bounds = boundsNote(DEFAULTS);
  setNote(db, 'bounds', (noteOf(db, 'bounds') ?? bounds) === bounds ? bounds : 'mixed');
  for (const row of outcomes) {
    const { method } = JSON.parse(row.request ?? '{}') as QueuedRequest;
    if (row.state === 'skipped' || method) continue;
    const at = row.fetched_at ?? 0;
    const headers = JSON.parse(row.headers ?? '{}') as Headers;
    const modifiedAt = httpDate(headers['last-modified']) || undefined;
    calendar.setPlan(
      row.id,
      isOnlySitemap(row)
        ? withBounds({ checkedAt: at, interval: 0, dueAt: at }, DEFAULTS)
        : firstPlan(at, modifiedAt, DEFAULTS),
    );
  }
}
