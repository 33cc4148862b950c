import type { Root } from '../../web/url/scope.js';
import type { Sql } from './sql.js';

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
export const beginRun = (sql: Sql): Promise<unknown> =>
  sql(
    `WITH afresh AS (
      UPDATE rxcrawl.hosts SET health = NULL, lease = CASE WHEN lease IS NOT NULL THEN gen_random_uuid() END
      WHERE crawl_id = $1 AND (health IS NOT NULL OR lease IS NOT NULL)),
    freed AS (UPDATE rxcrawl.workers SET held = 0 WHERE crawl_id = $1 AND held <> 0)
    UPDATE rxcrawl.urls SET todo = 'release' WHERE crawl_id = $1 AND todo = 'settle'`,
  );
