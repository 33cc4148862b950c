import { hostname } from 'node:os';
import type { Pool } from 'pg';
import { FatalError } from '../../errors.js';
import type { Root } from '../../web/url/scope.js';
import { addCrawl, findCrawl } from './crawls.js';
import type { Sql } from './sql.js';

// The statements on a crawl as a whole: its own row, its roots and its workers.

export interface Counts {
  queued: number;
  held: number;
  seeds: number;
  counted: number;
}

export interface CrawlRow extends Counts {
  /** A bigint. */
  readonly revision: string;
  readonly notes: Record<string, string>;
  readonly urls: number;
  readonly roots: number;
}

const gone = (): never => {
  throw new FatalError('the crawl has been deleted from the database');
};

export async function crawlIdOf(pool: Pool, name: string): Promise<number> {
  const known = await findCrawl(pool, name);
  if (known) return known.id;
  await addCrawl(pool, name);
  return ((await findCrawl(pool, name)) ?? gone()).id;
}

/** Takes the crawl's lock, until the commit. The row comes with that commit's revision. */
export async function lock(sql: Sql): Promise<CrawlRow> {
  const [row] = await sql<CrawlRow>(
    `SELECT revision + 1 AS revision, notes, urls, roots, queued, held, seeds, counted
    FROM rxcrawl.crawls WHERE id = $1 FOR NO KEY UPDATE`,
  );
  return row ?? gone();
}

/**
 * Disconnects a worker that froze halfway through a message while it held the crawl's lock. The
 * server's own time-out ends only those that freeze between two messages.
 */
export const evictFrozen = (sql: Sql, lockDuration: number): Promise<unknown> =>
  sql(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE backend_xid = (SELECT xmax FROM rxcrawl.crawls WHERE id = $1) AND usename = current_user
    AND wait_event_type = 'Client' AND state_change < now() - $2 * interval '1 ms'`,
    lockDuration,
  );

export const rootsAfter = (sql: Sql, id: number): Promise<Root[]> =>
  sql('SELECT url, given FROM rxcrawl.roots WHERE crawl_id = $1 AND id > $2 ORDER BY id', id);

export const addRoots = (sql: Sql, lastId: number, roots: readonly Root[]): Promise<unknown> =>
  sql(
    `INSERT INTO rxcrawl.roots (crawl_id, id, url, given)
    SELECT $1, $2 + n, url, given FROM unnest($3::text[], $4::boolean[]) WITH ORDINALITY AS r (url, given, n)`,
    lastId,
    roots.map(({ url }) => url),
    roots.map(({ given }) => given),
  );

const OTHERS = `FROM rxcrawl.workers
  WHERE crawl_id = $1 AND id <> $2 AND left_at IS NULL AND expires_at > now()`;

/** Registers a worker. Returns true if it is the only one, in which case a new run begins. */
export async function enrol(sql: Sql, worker: string, lockDuration: number): Promise<boolean> {
  await sql(
    `INSERT INTO rxcrawl.workers (crawl_id, id, name, expires_at)
    VALUES ($1, $2, $3, clock_timestamp() + $4 * interval '1 ms')`,
    worker,
    `${hostname()}:${process.pid}`,
    lockDuration,
  );
  if ((await sql(`SELECT ${OTHERS} LIMIT 1`, worker)).length > 0) return false;
  // As on one machine, a run reads robots.txt afresh. A host that a dead worker held gets a token
  // that nobody has, so that the next worker still sees that it was never handed back.
  await sql(
    `UPDATE rxcrawl.hosts SET standing = NULL, turn = CASE WHEN turn IS NOT NULL THEN gen_random_uuid() END
    WHERE crawl_id = $1 AND (standing IS NOT NULL OR turn IS NOT NULL)`,
  );
  await sql(`UPDATE rxcrawl.urls SET todo = 'release' WHERE crawl_id = $1 AND todo = 'settle'`);
  return true;
}

export async function lastRevisionOf(sql: Sql, worker: string): Promise<string | undefined> {
  const text = 'SELECT revision FROM rxcrawl.workers WHERE crawl_id = $1 AND id = $2';
  return (await sql<{ revision: string }>(text, worker))[0]?.revision;
}

export interface Progress {
  readonly worker: string;
  readonly pages: number;
  readonly isSeeding: boolean;
  readonly isLeaving: boolean;
}

export const store = (sql: Sql, row: CrawlRow, progress: Progress): Promise<unknown> =>
  sql(
    `WITH crawl AS (UPDATE rxcrawl.crawls SET revision = $2, notes = $3, urls = $4, roots = $5,
      queued = $6, held = $7, seeds = $8, counted = $9 WHERE id = $1)
    UPDATE rxcrawl.workers SET revision = $2, pages = pages + $11, seeding = $12,
      left_at = CASE WHEN $13 THEN now() END WHERE crawl_id = $1 AND id = $10`,
    row.revision,
    JSON.stringify(row.notes),
    row.urls,
    row.roots,
    row.queued,
    row.held,
    row.seeds,
    row.counted,
    progress.worker,
    progress.pages,
    progress.isSeeding,
    progress.isLeaving,
  );

/** The crawl at one moment, as a worker sees it. */
export interface View extends Counts {
  readonly revision: string;
  /** Live workers but this one, and hosts that have a job, counted up to 1,000. */
  readonly others: number;
  readonly hosts: number;
  /** A worker may give more seeds, or a robots.txt may name sitemaps. */
  readonly mayGrow: boolean;
  /** Whether any host is in this state. */
  readonly unposted: boolean;
  readonly starved: boolean;
  readonly waiting: boolean;
}

export async function look(sql: Sql, worker: string): Promise<View> {
  const any = (state: string): string =>
    `EXISTS (SELECT FROM rxcrawl.hosts WHERE crawl_id = $1 AND state = ${state})`;
  const [view] = await sql<View>(
    `SELECT revision, queued, held, seeds, counted, (SELECT count(*)::int ${OTHERS}) AS others,
      (SELECT count(*)::int FROM (SELECT FROM rxcrawl.hosts
        WHERE crawl_id = $1 AND state = 'posted' LIMIT 1000) AS some_hosts) AS hosts,
      CASE WHEN held > 0 THEN true ELSE EXISTS (SELECT ${OTHERS} AND seeding)
        OR ${any(`'posted' AND survey`)} OR ${any(`'unposted' AND survey`)} END AS "mayGrow",
      ${any(`'unposted'`)} AS unposted, ${any(`'starved'`)} AS starved,
      ${any(`'posted' AND turn IS NULL`)} AS waiting
    FROM rxcrawl.crawls WHERE id = $1`,
    worker,
  );
  return view ?? gone();
}

export const signOfLife = (sql: Sql, worker: string, lockDuration: number): Promise<unknown> =>
  sql(
    `UPDATE rxcrawl.workers SET seen_at = now(), expires_at = now() + $3 * interval '1 ms'
    WHERE crawl_id = $1 AND id = $2`,
    worker,
    lockDuration,
  );
