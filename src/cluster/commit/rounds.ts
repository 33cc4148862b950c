// Which settled URLs a recrawl puts back in the queue. A round lasts until that is empty.
import type { Rules } from '../../frontier/rules/rules.js';
import { groupBy } from '../../group-by.js';
import { bestBuys, PRIOR_SAMPLE, priorOf } from '../../recrawl/learning.js';
import { MAX_CONTROLS } from '../../scrape/losses.js';
import { IS_ONLY_SITEMAP, IS_SEED } from '../../store/roles.js';
import { datesOf, type DatesRow } from '../database/rows.js';
import type { Sql } from '../database/sql.js';

/** How many URLs of a host have been queued again. */
export type Requeued = Readonly<{ origin: string; queued: number; seeds: number }>;

/** In the history, this id marks the end of a round. It sorts after all of its commit's URLs. */
export const ROUND_END = 2 ** 31 - 1;

export const IS_SETTLED = `due_at IS NOT NULL AND coalesce(todo, 'retry') = 'retry' AND state <> 'skipped'`;

const requeue = (condition: string): string => `requeued AS (
  UPDATE rxcrawl.urls SET todo = 'release' WHERE crawl_id = $1 AND ${IS_SETTLED} AND ${condition} RETURNING host_id, roles)`;

const BY_HOST = `SELECT (SELECT origin FROM rxcrawl.hosts WHERE id = host_id AND crawl_id = $1),
  count(*)::int AS queued, count(*) FILTER (WHERE ${IS_SEED})::int AS seeds FROM requeued GROUP BY host_id`;

export const queueIds = (sql: Sql, ids: readonly number[]): Promise<Requeued[]> =>
  sql(`WITH ${requeue('id = ANY ($2::int[])')} ${BY_HOST}`, ids);

/** Queues what is due by a time. Of more pages than the budget allows, those that buy the most freshness. */
export async function queueDue(
  sql: Sql,
  until: number,
  now: number,
  budget: number,
): Promise<Requeued[]> {
  if (budget === Infinity) return sql(`WITH ${requeue('due_at <= $2::float8')} ${BY_HOST}`, until);
  const rows = await sql<DatesRow & { id: number; host_id: string; is_sitemap: boolean }>(
    `SELECT id, host_id, dates, ${IS_ONLY_SITEMAP} AS is_sitemap FROM rxcrawl.urls
    WHERE crawl_id = $1 AND ${IS_SETTLED} AND due_at <= $2::float8`,
    until,
  );
  const pages = [
    ...groupBy(
      rows.filter((row) => !row.is_sitemap),
      (row) => row.host_id,
    ).values(),
  ].flatMap((ofHost) => {
    const due = ofHost.map((row) => ({ ...datesOf(row), id: row.id }));
    const prior = priorOf(due.slice(0, PRIOR_SAMPLE).map(({ plan }) => plan!));
    return due.map(({ id, plan, listing }) => ({
      id,
      plan: plan!,
      prior,
      announced: listing?.isNews,
    }));
  });
  const taken = [...rows.filter((row) => row.is_sitemap), ...bestBuys(pages, budget, now)];
  return queueIds(
    sql,
    taken.map(({ id }) => id),
  );
}

const ON_HOST =
  'FROM rxcrawl.urls WHERE host_id = doubted.host AND crawl_id + 0 = $1 AND status IS NOT NULL';

const END_ROUND = `
  WITH round AS (
    SELECT url_id, doubt FROM rxcrawl.history WHERE crawl_id = $1 AND revision > coalesce((
      SELECT max(revision) FROM rxcrawl.history WHERE crawl_id = $1 AND url_id = ${ROUND_END}), 0)),
  doubted AS (
    SELECT (SELECT host_id FROM rxcrawl.urls WHERE crawl_id = $1 AND id = url_id) AS host, bool_or(doubt = 'lost') AS is_lost
    FROM round WHERE doubt IS NOT NULL AND $4 GROUP BY 1),
  lists AS (SELECT host, id FROM doubted, LATERAL (SELECT id ${ON_HOST} AND dates -> 'outline' ->> 'isList' = 'true') AS found),
  wanted AS (
    SELECT id FROM lists
    UNION SELECT id FROM doubted, LATERAL (SELECT id ${ON_HOST} AND status IN (404, 410)) AS found WHERE host IN (SELECT host FROM lists)
    UNION SELECT id FROM doubted, LATERAL (SELECT id ${ON_HOST} AND dates -> 'outline' IS NOT NULL ORDER BY depth, id LIMIT ${MAX_CONTROLS}) AS found WHERE is_lost
    EXCEPT SELECT url_id FROM round),
  ${requeue('id = ANY (ARRAY(SELECT id FROM wanted))')},
  ended AS (
    INSERT INTO rxcrawl.history (crawl_id, revision, url_id, episode) SELECT $1, $2, ${ROUND_END}, $3
    WHERE EXISTS (SELECT FROM round) AND NOT EXISTS (SELECT FROM requeued))
  ${BY_HOST}`;

export interface RoundEnd {
  readonly at: number;
  readonly force: boolean;
}

/**
 * Ends a round, unless records are in doubt and some of the pages that can explain them are yet to
 * be asked for: the host's listings, a last page that was missing before, and a sample of the others.
 */
export function endRound(
  sql: Sql,
  revision: string,
  { force, scheduler }: Rules,
  mayAsk: boolean,
): Promise<Requeued[]> {
  const end: RoundEnd = { at: scheduler.now(), force };
  return sql(END_ROUND, revision, JSON.stringify(end), mayAsk);
}
