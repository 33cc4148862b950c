import type { Pool, PoolClient } from 'pg';
import { FatalError } from '../../errors.js';
import { LOCK_KEY } from './crawl-lock.js';
import { MIGRATIONS } from './schema.js';
import { inTransaction } from './sql.js';

/** Runs no DDL on tables that are up to date: only their owner may, and a pg_dump would stall it. */
export async function migrate(pool: Pool): Promise<void> {
  if ((await versionOf(pool)) < MIGRATIONS.length) await inTransaction(pool, upgrade);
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

async function upgrade(client: PoolClient): Promise<void> {
  await client.query('SELECT pg_advisory_xact_lock($1)', [LOCK_KEY]);
  await client.query(`CREATE SCHEMA IF NOT EXISTS rxcrawl;
    CREATE TABLE IF NOT EXISTS rxcrawl.migrations (version integer PRIMARY KEY)`);
  const version = await versionOf(client);
  for (const [index, sql] of MIGRATIONS.slice(version).entries()) {
    await client.query(sql);
    await client.query('INSERT INTO rxcrawl.migrations VALUES ($1)', [version + index + 1]);
  }
}
