// Which settled URLs a recrawl puts back in the queue. A round lasts until that is empty.
import { UsageError } from '../../errors.js';
import { keyOf } from '../../frontier/candidate.js';
import type { Rules } from '../../frontier/rules/rules.js';
import { groupBy } from '../../group-by.js';
import { bestBuys, PRIOR_SAMPLE, priorOf } from '../../recrawl/learning.js';
import { MAX_CONTROLS } from '../../scrape/losses.js';
import { IS_ONLY_SITEMAP, IS_SEED } from '../../store/roles.js';
import { datesOf, digestOf, type DatesRow } from '../database/rows.js';
import type { Sql } from '../database/sql.js';
import type { CrawlView } from '../database/worker-table.js';
import type { Changes } from './apply.js';
import type { WriteSet } from './write-set.js';

/** How many URLs of a host have been queued again. */
type Requeued = Readonly<{ origin: string; queued: number; seeds: number }>;

/** In the history, this id marks the end of a round. It sorts after all of its commit's URLs. */
export const ROUND_END = 2 ** 31 - 1;

const IS_SETTLED = `due_at IS NOT NULL AND coalesce(todo, 'retry') = 'retry' AND state <> 'skipped'`;

/**
 * How a worker's first commit treats the queue.
 *
 * - `afresh`: no other worker runs, so it sets the queue up.
 * - `beside`: others run, so it only adds the URLs that it wants.
 * - `joining`: a recrawl of all pages is unfinished, so it takes the queue as it is.
 */
type Start = 'afresh' | 'beside' | 'joining';

export function startOf({ others, notes, queued }: CrawlView, { rounds, maxPages }: Rules): Start {
  const running = notes.run ?? 'crawl';
  if (others > 0 && running !== (rounds ? 'recrawl' : 'crawl'))
    throw new UsageError(`a ${running} of it is running. Let that end, or stop its workers`);
  const isUnfinished = others > 0 || (queued > 0 && maxPages === Infinity && running === 'recrawl');
  if (rounds?.all && notes.round === 'all' && isUnfinished) return 'joining';
  return others > 0 ? 'beside' : 'afresh';
}

/** What a recrawl queues again in one commit. The statements run in this order. */
export async function queueAgain(
  sql: Sql,
  { rounds, scheduler, maxPages, force }: Rules,
  { catchesUp, isLast }: Changes,
  { calendar }: WriteSet,
  crawl: CrawlView,
  start: Start | undefined,
): Promise<Requeued[]> {
  if (!rounds) return [];
  const now = scheduler.now();
  const room = maxPages - crawl.spent;
  // A sitemap has told of their change.
  const announced = [...calendar.changed]
    .filter(([, { plan, listing }]) => listing?.isNews && plan && plan.dueAt <= now)
    .map(([id]) => id);
  const hasDrained = (crawl.queued === 0 || room <= 0) && !start && announced.length === 0;
  const looks = start ? start !== 'joining' : rounds.watch && catchesUp && !isLast;
  const end: RoundEnd = { at: now, force };
  // A watch lets the queue drain while pages wait, or they might wait for ever.
  const due = start ? IS_DUE : `${IS_DUE} AND NOT EXISTS (SELECT ${WAITING})`;
  const found = await Promise.all([
    announced.length > 0 ? queue(sql, HAS_ID, announced) : [],
    hasDrained ? sql<Requeued>(END_ROUND, crawl.revision, JSON.stringify(end), room > 0) : [],
    hasDrained && room > 0 ? sql<Requeued>(NEXT_WAVE) : [],
    looks && room > crawl.queued
      ? queueDue(sql, due, start && rounds.all ? Infinity : now, now, room - crawl.queued)
      : [],
  ]);
  return found.flat().filter(({ queued }) => queued > 0);
}

const IS_DUE = 'due_at <= $2::float8';
const HAS_ID = 'id = ANY ($2::int[])';
const WAITING = `FROM rxcrawl.urls WHERE crawl_id = $1 AND todo = 'wait'`;

const requeue = (condition: string, todo = `'release'`): string => `requeued AS (
  UPDATE rxcrawl.urls SET todo = ${todo} WHERE crawl_id = $1 AND ${condition} RETURNING host_id, roles, todo, referrer)`;

const BY_HOST = `SELECT (SELECT origin FROM rxcrawl.hosts WHERE id = host_id AND crawl_id = $1),
  count(*) FILTER (WHERE todo = 'release')::int AS queued, count(*) FILTER (WHERE todo = 'release' AND ${IS_SEED})::int AS seeds,
  array_agg(DISTINCT referrer) FILTER (WHERE todo = 'wait') AS sources FROM requeued GROUP BY host_id`;

/** Those of the waiting pages that are nearest to a seed. */
const NEXT_WAVE = `WITH ${requeue(`todo = 'wait' AND depth = (SELECT min(depth) ${WAITING})`)} ${BY_HOST}`;

/** A page with `data` waits for the page that gave it that, which is queued too, due or not. */
async function queue(sql: Sql, condition: string, value: unknown): Promise<Requeued[]> {
  const todo = `CASE WHEN data IS NULL OR referrer IS NULL THEN 'release' ELSE 'wait' END`;
  const text = `WITH ${requeue(`${IS_SETTLED} AND ${condition}`, todo)} ${BY_HOST}`;
  const hosts = await sql<Requeued & { sources: string[] | null }>(text, value);
  const digests = hosts
    .flatMap(({ sources }) => sources ?? [])
    .map((url) => digestOf(keyOf({ url })));
  const isSource =
    'id = ANY (ARRAY(SELECT id FROM rxcrawl.urls WHERE digest = ANY ($2::uuid[]) AND crawl_id + 0 = $1))';
  return digests.length > 0 ? [...hosts, ...(await queue(sql, isSource, digests))] : hosts;
}

/** Queues what is due by a time. Of more pages than the budget allows, those that buy the most freshness. */
async function queueDue(
  sql: Sql,
  isDue: string,
  until: number,
  now: number,
  budget: number,
): Promise<Requeued[]> {
  if (budget === Infinity) return queue(sql, isDue, until);
  const rows = await sql<DatesRow & { id: number; host_id: string; is_sitemap: boolean }>(
    `SELECT id, host_id, dates, ${IS_ONLY_SITEMAP} AS is_sitemap FROM rxcrawl.urls
    WHERE crawl_id = $1 AND ${IS_SETTLED} AND ${isDue}`,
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
  const ids = taken.map(({ id }) => id);
  return queue(sql, HAS_ID, ids);
}

const ON_HOST =
  'FROM rxcrawl.urls WHERE host_id = doubted.host AND crawl_id + 0 = $1 AND status IS NOT NULL';

/**
 * Ends a round, unless pages wait, or records are in doubt and some of the pages that can explain them
 * are yet to be asked for: the host's listings, a last page that was missing before, and a sample of
 * the others. With no pages left to ask for ($4 is false), it ends in any case.
 */
const END_ROUND = `
  WITH round AS (
    SELECT url_id, doubt FROM rxcrawl.history WHERE NOT ($4 AND EXISTS (SELECT ${WAITING})) AND crawl_id = $1 AND revision > coalesce((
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
  ${requeue(`${IS_SETTLED} AND id = ANY (ARRAY(SELECT id FROM wanted))`)},
  ended AS (
    INSERT INTO rxcrawl.history (crawl_id, revision, url_id, episode) SELECT $1, $2, ${ROUND_END}, $3
    WHERE EXISTS (SELECT FROM round) AND NOT EXISTS (SELECT FROM requeued))
  ${BY_HOST}`;

export interface RoundEnd {
  readonly at: number;
  readonly force: boolean;
}
