import type { Database } from './database.js';
import { IS_READ_SITEMAP } from './roles.js';

export interface CrawlStatus {
  readonly fetched: number;
  readonly failed: number;
  readonly skipped: number;
  readonly queued: number;
  /** Files under pages/, and their size. */
  readonly saved: number;
  readonly bytes: number;
  readonly statuses: Record<string, number>;
  readonly failures: Record<string, number>;
  readonly skips: Record<string, number>;
  /** ISO 8601. */
  readonly lastFetchAt: string | null;
}

/** The URLs that share a state, and a status or a reason. */
export interface Group {
  readonly state: 'fetched' | 'failed' | 'skipped' | 'queued';
  readonly detail: string | null;
  readonly urls: number;
  readonly saved: number;
  readonly bytes: number | null;
  readonly latest: number | null;
}

export const groupColumns = (status: string): string => `state,
  CASE state WHEN 'fetched' THEN CAST(${status} AS text) WHEN 'failed' THEN error_kind ELSE reason END AS detail,
  count(*) AS urls, count(file) AS saved, sum(CASE WHEN file IS NOT NULL THEN bytes END) AS bytes,
  max(fetched_at) AS latest`;

export const statusOf = (db: Database): CrawlStatus =>
  statusFrom(
    db.all(
      `SELECT ${groupColumns(LAST_STATUS)} FROM urls WHERE NOT ${IS_READ_SITEMAP} GROUP BY 1, 2`,
    ),
  );

export function statusFrom(groups: readonly Group[]): CrawlStatus {
  const sum = (field: 'urls' | 'saved' | 'bytes', state?: Group['state']): number =>
    groups
      .filter((group) => !state || group.state === state)
      .reduce((total, group) => total + (group[field] ?? 0), 0);
  const details = (state: Group['state']): Record<string, number> =>
    Object.fromEntries(
      groups
        .filter((group) => group.state === state)
        .map((group) => [String(group.detail), group.urls]),
    );
  const latest = Math.max(0, ...groups.map((group) => group.latest ?? 0));
  return {
    fetched: sum('urls', 'fetched'),
    failed: sum('urls', 'failed'),
    skipped: sum('urls', 'skipped'),
    queued: sum('urls', 'queued'),
    saved: sum('saved'),
    bytes: sum('bytes'),
    statuses: details('fetched'),
    failures: details('failed'),
    skips: details('skipped'),
    lastFetchAt: latest ? new Date(latest).toISOString() : null,
  };
}

/** How many URLs failed at their last visit and keep an earlier copy, by status or kind of failure. */
export function failingOf(db: Database): Record<string, number> {
  const groups = db.all<{ failure: string; urls: number }>(
    `SELECT ${LAST_FAILURE} AS failure, count(*) AS urls FROM urls
     WHERE id IN (SELECT url_id FROM visits) AND NOT ${IS_READ_SITEMAP} GROUP BY 1 HAVING failure NOT NULL`,
  );
  return Object.fromEntries(groups.map(({ failure, urls }) => [failure, urls]));
}

// SQL on the `visits` of a recrawl, which hold what a kept copy's own row does not tell.

/** On a row of `visits`: the status or the kind of failure if it went wrong, and else NULL. */
export const VISIT_FAILURE = `CASE WHEN visits.change IS NULL THEN coalesce(visits.error_kind,
  CASE WHEN visits.status >= 400 THEN CAST(visits.status AS TEXT) WHEN visits.status IS NULL THEN 'no-answer' END) END`;

/** On a row of `urls`: how the last visit since its answer went wrong, or NULL. */
export const LATER_FAILURE = `(SELECT ${VISIT_FAILURE} FROM visits
  WHERE url_id = urls.id AND at >= urls.fetched_at ORDER BY rowid DESC LIMIT 1)`;

/** The same, only for a row that holds a good answer. */
export const LAST_FAILURE = `CASE WHEN urls.state = 'fetched' AND urls.status < 400 THEN ${LATER_FAILURE} END`;

/** On a row of `urls`: its status. The row keeps a 404 when a 500 follows it, and this is the 500. */
export const LAST_STATUS = `iif(urls.status >= 400,
  coalesce(nullif(CAST(${LATER_FAILURE} AS INTEGER), 0), urls.status), urls.status)`;

/** On a row of `urls`: it is no valid URL. One that a redirect hands over to an app, as `mailto:` is, does not count. */
export const IS_MALFORMED = `(urls.reason IS 'invalid-url'
  AND (urls.url LIKE 'http:%' OR urls.url LIKE 'https:%' OR urls.url NOT GLOB '[A-Za-z]*:*'))`;
