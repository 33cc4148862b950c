import type { SqlValue } from '../../store/database.js';
import type { QueuedRequest } from '../../web/http/queued-request.js';
import type { Entry } from './url-store.js';

export const ENTRY_COLUMNS = `id, url, key, depth, roles, data, redirects, state, todo, reason,
  location, status, content_type, counted, unread, nofollow, file, priority, request, referrer`;

/** SQLite gives a flag as a number, and PostgreSQL as a boolean. */
export type EntryRow = Pick<Entry, 'id' | 'url' | 'depth' | 'roles' | 'state'> &
  Record<
    'key' | 'data' | 'redirects' | 'location' | 'content_type' | 'file' | 'request' | 'referrer',
    string | null
  > &
  Record<'counted' | 'unread' | 'nofollow', number | boolean> & {
    readonly todo: Entry['todo'] | null;
    readonly reason: Entry['reason'] | null;
    readonly status: number | null;
    readonly priority: number;
  };

export const entryOf = (row: EntryRow): Entry => ({
  id: row.id,
  url: row.url,
  key: row.key ?? row.url,
  depth: row.depth,
  roles: row.roles,
  data: row.data === null ? undefined : JSON.parse(row.data),
  priority: row.priority,
  request: row.request === null ? undefined : (JSON.parse(row.request) as QueuedRequest),
  redirects: row.redirects === null ? undefined : (JSON.parse(row.redirects) as string[]),
  referrer: row.referrer ?? undefined,
  state: row.state,
  todo: row.todo ?? undefined,
  reason: row.reason ?? undefined,
  location: row.location ?? undefined,
  status: row.status ?? undefined,
  contentType: row.content_type ?? undefined,
  file: row.file ?? undefined,
  counted: !!row.counted,
  unread: !!row.unread,
  nofollow: !!row.nofollow,
});

/** The columns that change as a URL goes through the frontier. */
export const columnsOf = (entry: Omit<Entry, 'id'>): SqlValue[] => [
  entry.depth,
  entry.roles,
  entry.redirects ? JSON.stringify(entry.redirects) : null,
  entry.state,
  entry.todo ?? null,
  entry.reason ?? null,
  entry.location ?? null,
  Number(!!entry.counted),
  Number(!!entry.unread),
  entry.priority ?? 0,
  JSON.stringify(entry.data) ?? null,
];

export const onlyTodoDiffers = (a: Entry, b: Entry): boolean =>
  a.depth === b.depth &&
  a.roles === b.roles &&
  a.priority === b.priority &&
  a.data === b.data &&
  a.redirects === b.redirects &&
  a.state === b.state &&
  a.reason === b.reason &&
  a.location === b.location &&
  a.counted === b.counted &&
  a.unread === b.unread;

/** A multiplicative hash of the id. In this order a sample is spread, and yet repeatable. */
export const SPREAD = 'id * 2654435761 % 4294967296';

/** The URLs of the host `?1` are one range of the index of seen URLs: '0' is the character after '/'. */
export const ON_HOST = `coalesce(key, url) >= ?1 || '/' AND coalesce(key, url) < ?1 || '0'`;

/** So are the POSTs that have no key of their own: '!' is the character after the space. */
export const IS_POST = `coalesce(key, url) >= 'POST ' AND coalesce(key, url) < 'POST!'`;
