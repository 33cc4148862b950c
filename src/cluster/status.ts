import type { Pool, PoolClient } from 'pg';
import type { NextDue } from '../recrawl/schedule.js';
import { IS_PARKED, parkedShapes, type ParkedShape } from '../store/parked.js';
import { IS_ONLY_SITEMAP, IS_READ_SITEMAP, IS_SEED } from '../store/roles.js';
import { groupColumns, statusFrom, type CrawlStatus, type Group } from '../store/status.js';
import { HAS_WORK } from './database/host-table.js';
import {
  crawlAt,
  SNAPSHOT,
  withCluster,
  type ClusterPlace,
  type SharedCrawl,
} from './database/crawls.js';
import { inTransaction, sqlOn } from './database/sql.js';
import { IS_WORKING } from './database/worker-table.js';
import { SEED_COLUMNS, seedChain, type SeedEnd, type SeedRow } from '../store/seeds.js';
import { storedSeedUrl } from '../web/http/secret-keeper.js';
import { absoluteUrl, normalizeEscapes } from '../web/url/url.js';
import { digestOf } from './database/rows.js';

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
  readonly hasOwnPipeline: boolean;
  readonly parked: readonly ParkedShape[];
  /** All that are working, and the latest others. */
  readonly workers: readonly WorkerStatus[];
}

const PAST_WORKERS = 20;

const COUNTS = `
  WITH groups AS (
    SELECT ${groupColumns('status')},
      count(*) FILTER (WHERE attempts > 0 AND fetched_at > (SELECT extract(epoch FROM now())::bigint - 60) * 1000) AS recent
    FROM rxcrawl.urls
    WHERE crawl_id = $1 AND NOT ${IS_READ_SITEMAP} GROUP BY 1, 2)
  SELECT coalesce(json_agg(groups), '[]') AS groups, coalesce(sum(recent), 0)::float8 AS "lastMinute",
    (SELECT json_build_object('known', count(*), 'open', count(*) FILTER (WHERE ${HAS_WORK}))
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
  const { id, notes } = await crawlAt(db, place);
  const { groups, ...counts } = (await db.query<Counts>(COUNTS, [id])).rows[0] as Counts;
  const workers = await db.query<WorkerRow>(WORKERS, [id]);
  const parked = await db.query<{ url: string }>(
    `SELECT url FROM rxcrawl.urls WHERE crawl_id = $1 AND ${IS_PARKED} ORDER BY id`,
    [id],
  );
  return {
    ...statusFrom(groups),
    ...counts,
    parked: parkedShapes(parked.rows.map(({ url }) => url)),
    name: place.name,
    hasOwnPipeline: !!notes.pipeline,
    workers: workers.rows.map((worker) => ({
      ...worker,
      startedAt: worker.startedAt.toISOString(),
      seenAt: worker.seenAt.toISOString(),
    })),
  };
}

/** What all the workers of a shared crawl have got so far. */
export interface SharedResults {
  readonly hasSaved: boolean;
  /** The records of some of its pages, as JSON. */
  readonly records: readonly string[];
}

const PAGES_OF_RECORDS = 100;

export async function resultsOf(pool: Pool, place: ClusterPlace): Promise<SharedResults> {
  const { id } = await crawlAt(pool, place);
  const { rows } = await pool.query<SharedResults>(
    `SELECT EXISTS (SELECT FROM rxcrawl.urls WHERE crawl_id = $1 AND file IS NOT NULL) AS "hasSaved",
       ARRAY(SELECT episode FROM rxcrawl.history WHERE crawl_id = $1 AND episode LIKE '%"records":{"items":[{%'
         ORDER BY episode LIKE '%["%' DESC LIMIT ${PAGES_OF_RECORDS}) AS records`,
    [id],
  );
  return rows[0] as SharedResults;
}

const NEXT_DUE = `SELECT min(due_at) AS at, count(*) FILTER (WHERE due_at <= $2)::int AS now
  FROM rxcrawl.urls WHERE crawl_id = $1 AND due_at IS NOT NULL AND state <> 'skipped' AND NOT ${IS_ONLY_SITEMAP}`;

export const nextDueOn = (place: ClusterPlace, now: number): Promise<NextDue> =>
  withCluster(place, async (pool) => {
    const sql = sqlOn(pool, (await crawlAt(pool, place)).id);
    const { at, ...due } = (await sql<{ at: number | null; now: number }>(NEXT_DUE, now))[0]!;
    return { due, nextDueAt: at === null ? null : new Date(at).toISOString() };
  });

const IDS_A_QUERY = 1000;

/** Where each seed ended up. Without seeds of its own, a worker answers for the crawl's. */
export async function* seedEnds(
  pool: Pool,
  place: ClusterPlace,
  seeds: Iterable<string> | undefined,
): AsyncIterable<SeedEnd | undefined> {
  const crawl = await crawlAt(pool, place);
  for await (const seed of seeds ?? storedSeeds(pool, crawl)) {
    yield await seedEnd(pool, crawl, storedSeedUrl(absoluteUrl(seed)));
  }
}

/** The first seeds have the first ids. Later ones are looked for only if none of those answered. */
async function* storedSeeds(pool: Pool, crawl: SharedCrawl): AsyncIterable<string> {
  let answered = false;
  for (let after = 0; after < crawl.urls && !answered; after += IDS_A_QUERY) {
    const { rows } = await pool.query<Pick<SeedRow, 'url' | 'state' | 'location'>>(
      `SELECT url, state, location FROM rxcrawl.urls
       WHERE crawl_id = $1 AND id > $2 AND id <= $2 + ${IDS_A_QUERY} AND ${IS_SEED} ORDER BY id`,
      [crawl.id, after],
    );
    yield* rows.map(({ url }) => url);
    answered = rows.some(({ state, location }) => state === 'fetched' && !location);
  }
}

async function seedEnd(pool: Pool, crawl: SharedCrawl, seed: string): Promise<SeedEnd | undefined> {
  const loaded = new Map<string, SeedRow | undefined>();
  for (;;) {
    const { url, end } = seedChain(seed, (hop) => loaded.get(hop));
    if (loaded.has(url)) return end && { ...end, seed };
    const { rows } = await pool.query<SeedRow>(
      `SELECT ${SEED_COLUMNS} FROM rxcrawl.urls WHERE crawl_id = $1 AND digest = $2`,
      [crawl.id, digestOf(normalizeEscapes(url))],
    );
    loaded.set(url, rows[0]);
  }
}
