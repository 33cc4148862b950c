import type { Pool, PoolClient } from 'pg';
import { FatalError } from '../../errors.js';
import { clusterError, clusterLabel } from './cluster-url.js';
import { connectCluster } from './connection.js';
import type { Root } from '../../web/url/scope.js';
import type { Sql } from './sql.js';

/** Which shared crawl. The URL may hold a password. */
export interface ClusterPlace {
  readonly url: string;
  readonly name: string;
}

/** A command's flags as text, by name. */
export type StoredFlags = Readonly<Record<string, readonly string[]>>;

export interface SharedCrawl {
  readonly id: number;
  readonly uuid: string;
  /** Null if a program started it, rather than the command. */
  readonly flags: StoredFlags | null;
  readonly notes: Readonly<Record<string, string>>;
  /** No URL of it has a greater id. */
  readonly urls: number;
}

/** Makes several queries see the crawl as it was at one moment. */
export const SNAPSHOT = 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY';

export const placeLabel = ({ url, name }: ClusterPlace): string =>
  `the crawl "${name}" at ${clusterLabel(url)}`;

/** Uses a database for a while. What goes wrong is told without the password. */
export async function withCluster<Answer>(
  { url }: ClusterPlace,
  use: (pool: Pool) => Promise<Answer>,
  queryTimeout?: number,
): Promise<Answer> {
  const pool = await connectCluster(url, queryTimeout);
  try {
    return await use(pool);
  } catch (error) {
    throw clusterError(url, error);
  } finally {
    await pool.end();
  }
}

export const addCrawl = (db: Pool | PoolClient, name: string): Promise<unknown> =>
  db.query('INSERT INTO rxcrawl.crawls (name) VALUES ($1) ON CONFLICT DO NOTHING', [name]);

export async function findCrawl(
  db: Pool | PoolClient,
  name: string,
): Promise<SharedCrawl | undefined> {
  const { rows } = await db.query<SharedCrawl>(
    `SELECT id, uuid, settings -> 'flags' AS flags, notes, urls
     FROM rxcrawl.crawls WHERE name = $1`,
    [name],
  );
  return rows[0];
}

/** Says that there is no such crawl, and which there are. */
export async function noSuchCrawl(db: Pool | PoolClient, place: ClusterPlace): Promise<string> {
  const { rows } = await db.query<{ name: string }>(
    'SELECT name FROM rxcrawl.crawls WHERE urls > 0 ORDER BY id DESC LIMIT 10',
  );
  const others = rows.map(({ name }) => name).join(', ');
  const hint = others && `, but holds ${others}`;
  return `${clusterLabel(place.url)} holds no crawl named "${place.name}"${hint}`;
}

export async function crawlAt(db: Pool | PoolClient, place: ClusterPlace): Promise<SharedCrawl> {
  const crawl = await findCrawl(db, place.name);
  if (!crawl) throw new FatalError(await noSuchCrawl(db, place), { remedy: 'crawlName' });
  return crawl;
}

// The statements on a crawl as a whole: its ids, its scope and the start of a run.

/** Ids that no other worker will give a URL. */
export async function reserveIds(sql: Sql, length: number): Promise<number[]> {
  const text =
    'UPDATE rxcrawl.crawls SET urls = urls + $2 WHERE id = $1 RETURNING urls - $2 AS last';
  const [row] = await sql<{ last: number }>(text, length);
  return Array.from({ length }, (_, index) => row!.last + index + 1);
}

export const rootsAfter = (sql: Sql, id: number): Promise<Root[]> =>
  sql('SELECT url, given FROM rxcrawl.roots WHERE crawl_id = $1 AND id > $2 ORDER BY id', id);

/** Stores what only a commit that has the lock exclusively may change. */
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
export const beginRun = (sql: Sql, countsEarlierPages: boolean): Promise<unknown> =>
  sql(
    `WITH afresh AS (
      UPDATE rxcrawl.hosts SET health = NULL, lease = CASE WHEN lease IS NOT NULL THEN gen_random_uuid() END
      WHERE crawl_id = $1 AND (health IS NOT NULL OR lease IS NOT NULL)),
    freed AS (UPDATE rxcrawl.workers SET held = 0, spent = counted * $2::int WHERE crawl_id = $1)
    UPDATE rxcrawl.urls SET todo = 'release' WHERE crawl_id = $1 AND todo = 'settle'`,
    Number(countsEarlierPages),
  );
