import type { Pool } from 'pg';
import type { Sql } from './sql.js';

/** "rxcr", as the key of an advisory lock: by itself for a migration, and with its id for a crawl. */
export const LOCK_KEY = 0x72786372;

/** A commit that has to wait for another's row is going to conflict with it. */
const ROW_WAIT = 200;

/**
 * Begins a commit. Most share the crawl's lock, and PostgreSQL fails one that changes a row which
 * another has changed meanwhile. The lock is the session's, as it must come before the snapshot. So
 * is `idleTime`, after which a frozen worker is disconnected, as it must outlast a failed statement.
 * The planner is held to indexes, since it keeps the plans that it made while the tables were small.
 */
export const begin = (
  id: number,
  isExclusive: boolean,
  lockTime: number,
  idleTime: number,
): string =>
  `BEGIN; SET idle_in_transaction_session_timeout = ${idleTime}; SET LOCAL lock_timeout = ${lockTime};
  SELECT pg_advisory_lock${isExclusive ? '' : '_shared'}(${LOCK_KEY}, ${id}); COMMIT;
  BEGIN ISOLATION LEVEL ${isExclusive ? 'READ COMMITTED' : 'REPEATABLE READ'};
  SET LOCAL lock_timeout = ${isExclusive ? lockTime : ROW_WAIT};
  SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off`;

export const COMMIT = 'COMMIT; SELECT pg_advisory_unlock_all()';
/** Commits, and begins a transaction in which this worker alone divides the page limit. `COMMIT` ends it. */
export const commitAndDivide = (id: number): string =>
  `COMMIT; BEGIN; SELECT pg_advisory_xact_lock(${LOCK_KEY}, -${id})`;
export const ROLLBACK = 'ROLLBACK; SELECT pg_advisory_unlock_all()';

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
