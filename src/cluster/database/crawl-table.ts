import { hostname } from 'node:os';
import type { Pool } from 'pg';
import { FatalError } from '../../errors.js';
import type { Root } from '../../web/url/scope.js';
import { LOCK_KEY } from './connection.js';
import type { Sql } from './sql.js';

// The statements on a crawl as a whole: its lock, its own row, its roots and its workers.

/** A commit that has to wait for another's row is going to conflict with it. */
const ROW_WAIT = 200;

/**
 * Begins a commit. Most share the crawl's lock, and PostgreSQL fails one that changes a row which
 * another has changed meanwhile. The lock is the session's, as it must come before the snapshot. A
 * worker that freezes is disconnected after `idleTime`.
 */
export const begin = (id: number, isAlone: boolean, lockTime: number, idleTime: number): string =>
  `BEGIN; SET idle_in_transaction_session_timeout = ${idleTime}; SET LOCAL lock_timeout = ${lockTime};
  SELECT pg_advisory_lock${isAlone ? '' : '_shared'}(${LOCK_KEY}, ${id}); COMMIT;
  BEGIN ISOLATION LEVEL ${isAlone ? 'READ COMMITTED' : 'REPEATABLE READ'};
  SET LOCAL lock_timeout = ${isAlone ? lockTime : ROW_WAIT};
  SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off`;

export const UNLOCK = 'SELECT pg_advisory_unlock_all()';

/** Disconnects a worker that froze halfway through a message, where the server has no time-out. */
export const evictFrozen = (sql: Sql, after: number): Promise<unknown> =>
  sql(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid)
    WHERE locktype = 'advisory' AND classid = ${LOCK_KEY} AND objid = $1 AND datname = current_database()
    AND usename = current_user AND wait_event_type = 'Client' AND state_change < now() - $2 * interval '1 ms'`,
    after,
  );

/** A revision up to which no commit is still under way. */
export async function settledRevision(pool: Pool, id: number): Promise<number> {
  const results: unknown = await pool.query(`SELECT pg_advisory_xact_lock(${LOCK_KEY}, ${id});
    SELECT max(revision)::float8 FROM rxcrawl.workers WHERE crawl_id = ${id}`);
  return (results as { rows: { max: number | null }[] }[])[1]?.rows[0]?.max ?? 0;
}

/** URLs with no outcome; those of them that have a place under the page limit; open seeds; pages. */
export const COUNTS = ['queued', 'held', 'seeds', 'counted'] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** The crawl as a commit finds it. */
export interface View extends Counts {
  /** The commit's own, a bigint. */
  readonly revision: string;
  /** That of this worker's last commit. */
  readonly lastRevision: string | null;
  readonly notes: Record<string, string>;
  /** The live workers but this one, and how many hosts they hold. */
  readonly others: number;
  readonly theirHosts: number;
  /** Another worker may give more seeds, or a robots.txt may name sitemaps. */
  readonly mayGrow: boolean;
}

const OTHERS = 'FILTER (WHERE id <> $2 AND left_at IS NULL AND expires_at > now())';
const VIEW = `SELECT nextval('rxcrawl.revisions') AS revision, notes, sums.* FROM rxcrawl.crawls, (
  SELECT ${COUNTS.map((name) => `coalesce(sum(${name}), 0)::int AS ${name}`).join()},
    max(revision) FILTER (WHERE id = $2) AS "lastRevision", count(*) ${OTHERS}::int AS others,
    coalesce(sum(hosts) ${OTHERS}, 0)::int AS "theirHosts", coalesce(bool_or(seeding) ${OTHERS}, false)
      OR EXISTS (SELECT FROM rxcrawl.hosts WHERE crawl_id = $1 AND survey) AS "mayGrow"
  FROM rxcrawl.workers WHERE crawl_id = $1) AS sums WHERE id = $1`;

export async function look(sql: Sql, worker: string): Promise<View> {
  const [view] = await sql<View>(VIEW, worker);
  if (!view) throw new FatalError('the crawl has been deleted from the database');
  return view;
}

/** Ids that no other worker will give a URL. */
export async function reserveIds(sql: Sql, length: number): Promise<number[]> {
  const text =
    'UPDATE rxcrawl.crawls SET urls = urls + $2 WHERE id = $1 RETURNING urls - $2 AS last';
  const [row] = await sql<{ last: number }>(text, length);
  return Array.from({ length }, (_, index) => row!.last + index + 1);
}

export const rootsAfter = (sql: Sql, id: number): Promise<Root[]> =>
  sql('SELECT url, given FROM rxcrawl.roots WHERE crawl_id = $1 AND id > $2 ORDER BY id', id);

/** Stores what only a commit that has the lock alone may change. */
export const storeScope = (
  sql: Sql,
  notes: object,
  lastRoot: number,
  roots: readonly Root[],
): Promise<unknown> =>
  sql(
    `WITH noted AS (UPDATE rxcrawl.crawls SET notes = $2 WHERE id = $1 AND notes::text <> $2::json::text)
    INSERT INTO rxcrawl.roots (crawl_id, id, url, given)
    SELECT $1, $3 + n, url, given FROM unnest($4::text[], $5::boolean[]) WITH ORDINALITY AS r (url, given, n)`,
    JSON.stringify(notes),
    lastRoot,
    roots.map(({ url }) => url),
    roots.map(({ given }) => given),
  );

/**
 * As on one machine, a run reads robots.txt afresh and starts with nothing in hand. A dead worker's
 * host gets a token that nobody has, so that it is still seen never to have been handed back.
 */
export const beginRun = (sql: Sql): Promise<unknown> =>
  sql(
    `WITH afresh AS (
      UPDATE rxcrawl.hosts SET standing = NULL, turn = CASE WHEN turn IS NOT NULL THEN gen_random_uuid() END
      WHERE crawl_id = $1 AND (standing IS NOT NULL OR turn IS NOT NULL)),
    freed AS (UPDATE rxcrawl.workers SET held = 0 WHERE crawl_id = $1 AND held <> 0)
    UPDATE rxcrawl.urls SET todo = 'release' WHERE crawl_id = $1 AND todo = 'settle'`,
  );

/** A worker's row after a commit. The counts and `pages` are what that commit adds. */
export interface Progress extends Counts {
  readonly id: string;
  readonly revision: string;
  readonly pages: number;
  readonly hosts: number;
  readonly seeding: boolean;
}

const ADDED = [...COUNTS, 'pages'];
const REPLACED = ['revision', 'hosts', 'seeding', 'seen_at', 'expires_at', 'left_at'];
const STORE = `INSERT INTO rxcrawl.workers (crawl_id, id, name, ${[...ADDED, ...REPLACED].join()})
  SELECT $1, id, $3, ${ADDED.join()}, revision, hosts, seeding, now(),
    clock_timestamp() + $4 * interval '1 ms', CASE WHEN $5 THEN now() END
  FROM json_populate_record(NULL::rxcrawl.workers, $2)
  ON CONFLICT (crawl_id, id) DO UPDATE SET ${REPLACED.map((name) => `${name} = excluded.${name}`).join()},
    ${ADDED.map((name) => `${name} = workers.${name} + excluded.${name}`).join()}`;

/** Every commit is also a sign of life: an open connection is none, as a frozen worker has one. */
export const store = (
  sql: Sql,
  row: Progress,
  lockTime: number,
  leaves: boolean,
): Promise<unknown> =>
  sql(STORE, JSON.stringify(row), `${hostname()}:${process.pid}`, lockTime, leaves);
