import type { PoolClient } from 'pg';
import { IS_READ_SITEMAP } from '../store/roles.js';
import { GROUP_COLUMNS, statusFrom, type CrawlStatus, type Group } from '../store/status.js';
import { hasWork } from './database/host-table.js';
import { crawlAt, SNAPSHOT, withCluster, type ClusterPlace } from './database/crawls.js';
import { inTransaction } from './database/sql.js';
import { IS_WORKING } from './database/worker-table.js';

export interface WorkerStatus {
  /** Its machine and process id. */
  readonly name: string;
  /** Lost: silent for longer than its lock. */
  readonly state: 'working' | 'left' | 'lost';
  readonly pages: number;
  /** How many hosts it holds now. */
  readonly hosts: number;
  /** ISO 8601, both. */
  readonly startedAt: string;
  readonly seenAt: string;
}

export interface ClusterStatus extends CrawlStatus {
  readonly name: string;
  /** Outcomes of requests in the last 60 seconds. */
  readonly lastMinute: number;
  /** All hosts, and those with URLs left. */
  readonly hosts: { readonly known: number; readonly open: number };
  /** All that are working, and the latest others. */
  readonly workers: readonly WorkerStatus[];
}

const PAST_WORKERS = 20;

const COUNTS = `
  WITH groups AS (
    SELECT ${GROUP_COLUMNS},
      count(*) FILTER (WHERE attempts > 0 AND fetched_at > (SELECT extract(epoch FROM now())::bigint - 60) * 1000) AS recent
    FROM rxcrawl.urls
    WHERE crawl_id = $1 AND NOT ${IS_READ_SITEMAP} GROUP BY 1, 2)
  SELECT coalesce(json_agg(groups), '[]') AS groups, coalesce(sum(recent), 0)::float8 AS "lastMinute",
    (SELECT json_build_object('known', count(*), 'open', count(*) FILTER (WHERE ${hasWork('true')}))
     FROM rxcrawl.hosts WHERE crawl_id = $1) AS hosts
  FROM groups`;

const WORKERS = `
  WITH everyone AS (
    SELECT *, CASE WHEN ${IS_WORKING} THEN 'working' WHEN left_at IS NULL THEN 'lost' ELSE 'left' END AS state,
      row_number() OVER (ORDER BY seen_at DESC) AS place
    FROM rxcrawl.workers WHERE crawl_id = $1)
  SELECT name, state, pages, hosts, started_at AS "startedAt", seen_at AS "seenAt" FROM everyone
  WHERE state = 'working' OR place <= ${PAST_WORKERS} ORDER BY started_at`;

type Counts = Pick<ClusterStatus, 'lastMinute' | 'hosts'> & { readonly groups: Group[] };
type WorkerRow = Omit<WorkerStatus, 'startedAt' | 'seenAt'> & Record<'startedAt' | 'seenAt', Date>;

export const clusterStatusOf = (place: ClusterPlace): Promise<ClusterStatus> =>
  withCluster(place, (pool) => inTransaction(pool, (db) => readStatus(db, place), SNAPSHOT));

async function readStatus(db: PoolClient, place: ClusterPlace): Promise<ClusterStatus> {
  const { id } = await crawlAt(db, place);
  const { groups, ...counts } = (await db.query<Counts>(COUNTS, [id])).rows[0] as Counts;
  const workers = await db.query<WorkerRow>(WORKERS, [id]);
  return {
    ...statusFrom(groups),
    ...counts,
    name: place.name,
    workers: workers.rows.map((worker) => ({
      ...worker,
      startedAt: worker.startedAt.toISOString(),
      seenAt: worker.seenAt.toISOString(),
    })),
  };
}
