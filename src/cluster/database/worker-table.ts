import { hostname } from 'node:os';
import { FatalError } from '../../errors.js';
import type { Sql } from './sql.js';

// The statements on rxcrawl.workers. A crawl's counts are the sums of its workers' rows.

export const IS_WORKING = 'left_at IS NULL AND expires_at > now()';

/**
 * `queued`: URLs with no outcome. `held`: those of them that have a place under the page limit.
 * `seeds`: those of them that are seeds. `counted`: pages used up of the limit.
 */
export const COUNTS = ['queued', 'held', 'seeds', 'counted'] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** The crawl as a commit finds it. */
export interface CrawlView extends Counts {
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

const OTHERS = `FILTER (WHERE id <> $2 AND ${IS_WORKING})`;
const VIEW = `SELECT nextval('rxcrawl.revisions') AS revision, notes, sums.* FROM rxcrawl.crawls, (
  SELECT ${COUNTS.map((name) => `coalesce(sum(${name}), 0)::int AS ${name}`).join()},
    max(revision) FILTER (WHERE id = $2) AS "lastRevision", count(*) ${OTHERS}::int AS others,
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
