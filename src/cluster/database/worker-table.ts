import { hostname } from 'node:os';
import { FatalError } from '../../errors.js';
import type { Sql } from './sql.js';

// The statements on rxcrawl.workers. A crawl's counts are the sums of its workers' rows.

export const IS_WORKING = 'left_at IS NULL AND expires_at > now()';

/**
 * `queued`: URLs with no outcome. `seeds`: those of them that are seeds. `counted`: the crawl's pages.
 * `spent`: pages used up of the limit.
 */
export const COUNTS = ['queued', 'seeds', 'counted', 'spent'] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** The crawl as a commit finds it. */
export interface CrawlView extends Counts {
  /** The commit's own, a bigint. */
  readonly revision: string;
  /** That of this worker's last commit. */
  readonly lastRevision: string | null;
  /** This worker's block of pages, which is 0 once others have taken it for lost. */
  readonly block: number | null;
  readonly notes: Record<string, string>;
  /** The live workers but this one, and how many hosts they hold. */
  readonly others: number;
  readonly theirHosts: number;
  /** Another worker may give more seeds, or a robots.txt may name sitemaps. */
  readonly mayGrow: boolean;
}

const OTHERS = `FILTER (WHERE id <> $2 AND ${IS_WORKING})`;
const VIEW = `SELECT nextval('rxcrawl.revisions') AS revision, notes, sums.* FROM rxcrawl.crawls, (
  SELECT ${COUNTS.map((name) => `coalesce(sum(${name}), 0)::int AS ${name}`).join()},
    max(revision) FILTER (WHERE id = $2) AS "lastRevision", max(held) FILTER (WHERE id = $2) AS block, count(*) ${OTHERS}::int AS others,
    coalesce(sum(hosts) ${OTHERS}, 0)::int AS "theirHosts", coalesce(bool_or(seeding) ${OTHERS}, false)
      OR EXISTS (SELECT FROM rxcrawl.hosts WHERE crawl_id = $1 AND survey) AS "mayGrow"
  FROM rxcrawl.workers WHERE crawl_id = $1) AS sums WHERE id = $1`;

export async function readView(sql: Sql, worker: string): Promise<CrawlView> {
  const [view] = await sql<CrawlView>(VIEW, worker);
  if (!view) throw new FatalError('the crawl has been deleted from the database');
  return view;
}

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

const GRANT = `
  WITH lost AS (UPDATE rxcrawl.workers SET held = 0 WHERE crawl_id = $1 AND id <> $2 AND held > 0 AND NOT (${IS_WORKING})),
  crawl AS (
    SELECT $3::float8 - sum(spent) - coalesce(sum(held) ${OTHERS}, 0) AS room, count(*) FILTER (WHERE id <> $2 AND hosts > 0 AND ${IS_WORKING}) + 1 AS sharers
    FROM rxcrawl.workers WHERE crawl_id = $1)
  UPDATE rxcrawl.workers SET held = least($4::int, greatest(least($5::int, held), ceil(room / sharers)))
  FROM crawl WHERE crawl_id = $1 AND id = $2 AND revision = $6 RETURNING held`;

/**
 * Sets how many pages a worker may fetch before it asks again: as many as it `wants`, up to its share of
 * those that are left, and no fewer than it `keeps` of its last block. Workers must do so one by one,
 * and it is done only if the commit of that `revision` has gone through.
 */
export async function grant(
  sql: Sql,
  worker: string,
  limit: number,
  wants: number,
  keeps: number,
  revision: string,
): Promise<number> {
  const [row] = await sql<{ held: number }>(GRANT, worker, limit, wants, keeps, revision);
  return row?.held ?? 0;
}
