import type { Pool, PoolClient, QueryConfig, QueryResult } from 'pg';
import { digestOf } from './rows.js';

export interface Queryable {
  query(text: string | QueryConfig, values?: unknown[]): Promise<QueryResult>;
}

/**
 * Sends the statements that are given together in one packet. Those behind one that fails do too,
 * and give its error in place of their own.
 */
export function pipelined(client: PoolClient): Queryable {
  const { stream } = client.connection;
  let first: unknown;
  return {
    query(text, values) {
      stream.cork();
      process.nextTick(() => stream.uncork());
      return client
        .query(text, values)
        .catch((error: unknown) => Promise.reject((first ??= error)));
    },
  };
}

/** Runs a statement about one crawl, whose id is `$1`. Each is planned once on a connection. */
export type Sql = <Row = unknown>(text: string, ...values: unknown[]) => Promise<Row[]>;

const names = new Map<string, string>();

export function sqlOn(db: Queryable, crawlId: number): Sql {
  return async <Row>(text: string, ...values: unknown[]) => {
    const name = names.get(text) ?? digestOf(text);
    names.set(text, name);
    return (await db.query({ name, text, values: [crawlId, ...values] })).rows as Row[];
  };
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
