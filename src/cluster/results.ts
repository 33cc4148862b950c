import type { Pool } from 'pg';
import { crawlAt, type ClusterPlace } from './database/crawls.js';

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
       ARRAY(SELECT records FROM rxcrawl.urls WHERE crawl_id = $1 AND records != '[]'
         ORDER BY records LIKE '%["%' DESC LIMIT ${PAGES_OF_RECORDS}) AS records`,
    [id],
  );
  return rows[0] as SharedResults;
}
