import type { Pool } from 'pg';
import { addCrawl, type StoredFlags } from './crawls.js';
import { inTransaction } from './sql.js';
import { IS_WORKING } from './worker-table.js';

export interface CurrentFlags {
  /** Null for a new crawl, and for one that a program started. */
  readonly flags: StoredFlags | null;
  readonly isRunning: boolean;
}

/** A worker that has agreed on the flags counts as running until it has joined, or for this long. */
const JOINS_WITHIN = '10 s';

const CURRENT_FLAGS = `
  SELECT settings -> 'flags' AS flags,
    EXISTS (SELECT FROM rxcrawl.workers WHERE crawl_id = crawls.id AND ${IS_WORKING})
    OR coalesce(agreed_at > now() - interval '${JOINS_WITHIN}', false)
      AND NOT EXISTS (SELECT FROM rxcrawl.workers WHERE crawl_id = crawls.id AND started_at >= agreed_at)
    AS "isRunning"
  FROM rxcrawl.crawls, CAST(settings ->> 'agreedAt' AS timestamptz) AS agreed_at
  WHERE name = $1 FOR UPDATE OF crawls`;

/** Stores the flags that `decide` returns, making the crawl if need be. Workers do so one by one. */
export function agreeOnFlags(
  pool: Pool,
  name: string,
  decide: (current: CurrentFlags) => StoredFlags,
): Promise<StoredFlags> {
  return inTransaction(pool, async (client) => {
    await addCrawl(client, name);
    const { rows } = await client.query<CurrentFlags>(CURRENT_FLAGS, [name]);
    const flags = decide(rows[0] as CurrentFlags);
    await client.query(
      `UPDATE rxcrawl.crawls SET settings = json_build_object('flags', $2::json, 'agreedAt', now())
       WHERE name = $1`,
      [name, JSON.stringify(flags)],
    );
    return flags;
  });
}
