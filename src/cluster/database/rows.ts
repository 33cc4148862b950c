import { createHash } from 'node:crypto';
import { DEFAULTS } from '../../defaults.js';
import type { Outcome } from '../../frontier/lease.js';
import { entryOf as entryOfRow, type EntryRow } from '../../frontier/storage/sqlite-rows.js';
import type { Entry } from '../../frontier/storage/url-store.js';
import { firstPlan, type Plan } from '../../recrawl/calendar/plan.js';
import { httpDate } from '../../web/http/http.js';
import { originOf } from '../../web/url/url.js';
import type { Dates } from '../commit/calendar.js';

/** 128 bits, as a uuid column takes them. UTF-16, in which lone surrogates stay apart. */
export const digestOf = (text: string): string =>
  createHash('sha256').update(text, 'utf16le').digest('hex').slice(0, 32);

/** PostgreSQL's text holds neither NUL nor a lone surrogate. */
const plain = (text: string | undefined): string | undefined =>
  text?.replaceAll('\0', '\uFFFD').replace(/\p{Cs}/gu, '\uFFFD');

/** A key is stored as JSON, which can hold any text. */
export const entryOf = (row: EntryRow): Entry =>
  entryOfRow({ ...row, key: row.key && (JSON.parse(row.key) as string) });

/** The columns that never change, then those that do as a URL goes through the frontier. */
export const FIXED = ['id', 'digest', 'host_id', 'url', 'key', 'request', 'referrer'];
export const CHANGING =
  'depth roles redirects state todo reason location counted unread priority data dates due_at'.split(
    ' ',
  );
export const OF_OUTCOME = `error_kind error status content_type bytes file noindex nofollow attempts
  fetched_at elapsed_ms status_text headers links`.split(/\s+/);

type StoredDates = Omit<Dates, 'plan'> & {
  readonly plan?: Omit<Plan, 'evidence'> & { readonly evidence?: string };
  /** Format 2 had no plans. This is when the page was fetched, and its Last-Modified. */
  readonly first?: readonly [number, string | null];
};

export type DatesRow = { readonly dates: StoredDates | null };

export function datesOf({ dates }: DatesRow): Dates {
  const { plan, first, ...rest } = dates ?? {};
  if (first)
    return { plan: firstPlan(first[0], httpDate(first[1] ?? undefined) || undefined, DEFAULTS) };
  const evidence = plan?.evidence === undefined ? undefined : Buffer.from(plan.evidence, 'base64');
  return { ...rest, plan: plan && { ...plan, evidence } };
}

export function rowOf(entry: Entry, { plan, ...dates }: Dates): object {
  const evidence = plan?.evidence && Buffer.from(plan.evidence).toString('base64');
  const { id, key, depth, roles, state, todo, reason, counted = false, unread = false } = entry;
  const url = plain(entry.url);
  return {
    id,
    digest: digestOf(key),
    host_id: digestOf(reason === 'invalid-url' ? '' : originOf(entry.url)),
    url,
    key: key === url ? undefined : JSON.stringify(key),
    data: JSON.stringify(entry.data),
    request: JSON.stringify(entry.request),
    referrer: plain(entry.referrer),
    priority: entry.priority ?? 0,
    depth,
    roles,
    redirects: JSON.stringify(entry.redirects),
    state,
    todo,
    reason,
    location: plain(entry.location),
    counted,
    unread,
    dates: { ...dates, plan: plan && { ...plan, evidence } },
    due_at: plan?.dueAt,
  };
}

/** A URL's last visit, as the rules recorded it. */
export interface Recorded {
  readonly outcome: Outcome;
  readonly links: readonly number[];
  readonly now: number;
}

export function outcomeRowOf(
  entry: Entry,
  dates: Dates,
  { outcome, links, now }: Recorded,
): object {
  const { lease, answer, noindex = false } = outcome;
  const error = entry.state === 'failed' ? outcome.error : undefined;
  return {
    ...rowOf(entry, dates),
    error_kind: error?.kind,
    error: plain(error?.message),
    status: answer?.status,
    content_type: plain(answer?.contentType),
    bytes: answer?.bytes,
    file: plain(entry.file),
    noindex,
    nofollow: !!entry.nofollow,
    attempts: lease ? lease.attempt + 1 : 0,
    fetched_at: Math.round(now),
    elapsed_ms: lease && Math.round(now - lease.startedAt),
    status_text: plain(answer?.statusText),
    headers: JSON.stringify(answer?.headers),
    links: answer && JSON.stringify(links),
  };
}
