import { unescape } from 'node:querystring';
import type * as BullMq from 'bullmq';
import type Pg from 'pg';
import type { Pool, PoolClient } from 'pg';
import { codeOf, FatalError, messageOf, UsageError } from '../../errors.js';
import { optionalPeer } from '../../optional-peer.js';
import { MIGRATIONS } from './schema.js';
import { takeTlsChoices } from './tls.js';

const CONNECT_WITHIN = 10_000;
/** "rxcr", as the key of an advisory lock: alone for a migration, and with its id for a crawl. */
export const LOCK_KEY = 0x72786372;

const INSTALL = 'a cluster needs two more packages. Run "npm install bullmq@6 pg@8"';

export const loadBullMq = (): Promise<typeof BullMq> => optionalPeer('bullmq', INSTALL);

function parsed(url: string): URL {
  if (/^postgres(ql)?:\/\//i.test(url) && URL.canParse(url)) return new URL(url);
  // Not quoted: there is no telling which part of it is the password.
  throw new UsageError(
    'the cluster must be a URL such as postgres://user:password@host:5432/database, with any ' +
      '"/", "?" or "#" in the password percent-encoded',
  );
}

/** The database's address with no user, password or parameters: fit to be shown and stored. */
export function clusterLabel(url: string): string {
  const { protocol, host, pathname, search, hash } = parsed(url);
  // A password with a bare "/" in it is read as a port and a path.
  return /^[^=]*@/.test(pathname + search + hash)
    ? 'the given URL'
    : `${protocol}//${host}${pathname}`;
}

/** Any error of the database as one that ends the job, with no password in it. */
export function clusterError(url: string, error: unknown): FatalError | UsageError {
  if (error instanceof FatalError || error instanceof UsageError) return error;
  // A name with several addresses fails with an error that has a code and no message.
  const cause = messageOf(error) || (codeOf(error) ?? 'no answer');
  const { password, searchParams } = parsed(url);
  const secrets = [password, unescape(password), searchParams.get('password') ?? ''];
  const shown = secrets.reduce((text, word) => (word ? text.replaceAll(word, '***') : text), cause);
  return new FatalError(`cannot use PostgreSQL at ${clusterLabel(url)}: ${shown}`);
}

/** A pool on a database whose tables are up to date. The caller ends it. */
export async function connectCluster(url: string, queryTimeout?: number): Promise<Pool> {
  const { default: pg } = await optionalPeer<{ default: typeof Pg }>('pg', INSTALL);
  const address = parsed(url);
  const failures: unknown[] = [];
  for (const ssl of takeTlsChoices(address)) {
    let isConnected = false;
    const pool = new pg.Pool({
      connectionString: address.href,
      ssl,
      application_name: 'rxcrawl',
      connectionTimeoutMillis: CONNECT_WITHIN,
      query_timeout: queryTimeout,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_WITHIN,
      max: 5,
      // Statements that are given together share a round trip.
      pipeline: true,
      // BullMQ needs its schema on the path. A pooler would refuse that as a start-up option.
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool does wait for it
      onConnect: (client) => {
        isConnected = true;
        // Unheard, a broken connection would end the process. The next query tells of it anyway.
        return client.on('error', () => {}).query('SET search_path = bullmq');
      },
    }).on('error', () => {});
    try {
      if ((await versionOf(pool)) < MIGRATIONS.length) await inTransaction(pool, migrate);
      return pool;
    } catch (error) {
      await pool.end();
      if (isConnected) throw clusterError(url, error);
      failures.push(error);
      if (/timeout/.test(messageOf(error))) break;
    }
  }
  // That one way is shut says less than why the other failed.
  const isTelling = (error: unknown): boolean => !/support SSL|no encryption/.test(String(error));
  throw clusterError(url, failures.find(isTelling) ?? failures.at(-1));
}

/** Commits if `work` succeeds. */
export async function inTransaction<Result>(
  pool: Pool,
  work: (client: PoolClient) => Promise<Result>,
  begin = 'BEGIN',
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query(begin);
    const result = await work(client);
    await client.query('COMMIT');
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, whatever state it is in.
    client.release(true);
    throw error;
  }
}

async function versionOf(db: Pool | PoolClient): Promise<number> {
  const made = await db.query(
    `SELECT FROM pg_tables WHERE schemaname = 'rxcrawl' AND tablename = 'migrations'`,
  );
  if (made.rowCount === 0) return 0;
  const { rows } = await db.query<{ max: number }>('SELECT max(version) FROM rxcrawl.migrations');
  const version = rows[0]?.max ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new FatalError(
    `this database was set up by a newer rxcrawl (format ${version}; this one knows ${MIGRATIONS.length}). Upgrade rxcrawl`,
  );
}

async function migrate(client: PoolClient): Promise<void> {
  await client.query('SELECT pg_advisory_xact_lock($1)', [LOCK_KEY]);
  await client.query(`CREATE SCHEMA IF NOT EXISTS rxcrawl;
    CREATE TABLE IF NOT EXISTS rxcrawl.migrations (version integer PRIMARY KEY)`);
  const version = await versionOf(client);
  for (const [index, sql] of MIGRATIONS.slice(version).entries()) {
    await client.query(sql);
    await client.query('INSERT INTO rxcrawl.migrations VALUES ($1)', [version + index + 1]);
  }
}
