import type { Pool, PoolClient } from 'pg';
import { digestOf } from './rows.js';

/** Runs a statement about one crawl, whose id is `$1`. Each is planned once on a connection. */
export type Sql = <Row = unknown>(text: string, ...values: unknown[]) => Promise<Row[]>;

const names = new Map<string, string>();

export function sqlOn(db: Pool | PoolClient, crawlId: number): Sql {
  return async <Row>(text: string, ...values: unknown[]) => {
    const name = names.get(text) ?? digestOf(text);
    names.set(text, name);
    return (await db.query({ name, text, values: [crawlId, ...values] })).rows as Row[];
  };
}
