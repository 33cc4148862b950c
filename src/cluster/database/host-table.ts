import { QUEUE_ORDER } from '../../frontier/rules/order.js';
import { MAX_WITNESSES } from '../../frontier/scheduling/outage-watch.js';
import { digestOf } from './rows.js';
import type { Sql } from './sql.js';

// The statements on rxcrawl.hosts. A host goes idle, or gets a new job, only under the crawl's lock.
// So a link that arrives as a worker gives up its host is either seen by that worker or causes a new
// job. The host is marked `unposted` until that job is known to be in BullMQ.

/** A job that a host needs. Adding it twice does no harm. */
export interface Call {
  readonly host: string;
  readonly origin: string;
  readonly job: string;
}

const CALL = `replace(id::text, '-', '') AS host, origin, job`;

/** A job in a worker's hands. */
export interface Ticket extends Call {
  readonly token: string;
  /** How many times the job has been handed out. A worker that was overtaken has a lower count. */
  readonly taken: number;
}

/** What a host lease starts from. */
export interface LoadedHostState {
  readonly token: string;
  readonly pace: string | null;
  readonly standing: string | null;
  /** Some that the host has given. */
  readonly pages: readonly string[];
  /** Since the pace was stored, in ms. */
  readonly age: number | null;
  /** Since a host lease was found never to have been handed back, in ms. */
  readonly sinceLoss: number | null;
}

const since = (column: string): string =>
  `floor(extract(epoch FROM clock_timestamp() - ${column}) * 1000)::float8`;

/** Starts the host leases whose jobs are the ones that their hosts called for. */
export async function begin(
  sql: Sql,
  worker: string,
  tickets: readonly Ticket[],
): Promise<LoadedHostState[]> {
  if (tickets.length === 0) return [];
  return sql(
    `WITH valid AS MATERIALIZED (
      SELECT ticket.*, old.turn FROM json_to_recordset($3) AS ticket (host uuid, job bigint, token uuid, taken int),
      LATERAL (SELECT turn FROM rxcrawl.hosts WHERE crawl_id = $1 AND id = ticket.host AND job = ticket.job
        AND taken < ticket.taken AND state IN ('unposted', 'posted') OFFSET 0) AS old)
    UPDATE rxcrawl.hosts SET turn = valid.token, worker = $2, taken = valid.taken, state = 'posted',
      lost_at = CASE WHEN valid.turn IS NULL THEN lost_at ELSE clock_timestamp() END
    FROM valid WHERE crawl_id = $1 AND id = ANY (ARRAY(SELECT host FROM valid)) AND id = valid.host
    RETURNING ARRAY(SELECT url FROM rxcrawl.urls WHERE crawl_id = $1 AND host_id = valid.host
        AND status = 200 AND key IS NULL LIMIT ${MAX_WITNESSES}) AS pages,
      valid.token, pace, standing, ${since('saved_at')} AS age, ${since('lost_at')} AS "sinceLoss"`,
    worker,
    JSON.stringify(tickets.map(({ host, job, token, taken }) => ({ host, job, token, taken }))),
  );
}

/** What a host lease has to store. Undefined leaves a column as it is. */
export interface SavedHostState {
  readonly pace?: string;
  readonly standing?: string;
  readonly isSurveyed: boolean;
}

/** The fence. Stores for the host leases that still own their hosts, and gives their tokens. */
export async function keep(
  sql: Sql,
  turns: readonly (Ticket & SavedHostState)[],
): Promise<Map<string, { survey: boolean }>> {
  if (turns.length === 0) return new Map();
  const rows = await sql<{ token: string; survey: boolean }>(
    `UPDATE rxcrawl.hosts SET pace = coalesce(own.pace, hosts.pace),
      saved_at = CASE WHEN own.pace IS NULL THEN saved_at ELSE clock_timestamp() END,
      standing = coalesce(own.standing, hosts.standing), survey = survey AND NOT "isSurveyed"
    FROM json_to_recordset($3) AS own (token uuid, pace text, standing text, "isSurveyed" boolean)
    WHERE crawl_id = $1 AND id = ANY ($2::uuid[]) AND turn = token RETURNING token, survey`,
    turns.map(({ host }) => host),
    JSON.stringify(
      turns.map(({ token, pace, standing, isSurveyed }) => ({ token, pace, standing, isSurveyed })),
    ),
  );
  return new Map(rows.map((row) => [row.token, row]));
}

/** Ends host leases. A host keeps its job if there is more that it may fetch. */
export async function end(sql: Sql, hosts: readonly string[], hasRoom: boolean): Promise<void> {
  if (hosts.length === 0) return;
  const has = (todo: string): string => `(SELECT true FROM rxcrawl.urls
    WHERE crawl_id = $1 AND todo = '${todo}' AND host_id = hosts.id ORDER BY ${QUEUE_ORDER} LIMIT 1)`;
  await sql(
    `UPDATE rxcrawl.hosts SET turn = NULL, worker = NULL, state = CASE
      WHEN survey OR ${has('settle')} THEN 'posted'
      WHEN ${has('release')} THEN CASE WHEN $3 THEN 'posted' ELSE 'starved' END ELSE 'idle' END
    WHERE crawl_id = $1 AND id = ANY ($2::uuid[])`,
    hosts,
    hasRoom,
  );
}

/** The tokens of the tickets whose jobs their hosts still count on. */
export async function stillNeeded(sql: Sql, tickets: readonly Ticket[]): Promise<Set<string>> {
  if (tickets.length === 0) return new Set();
  const rows = await sql<Call & { state: string }>(
    `SELECT ${CALL}, state FROM rxcrawl.hosts WHERE crawl_id = $1 AND id = ANY ($2::uuid[])`,
    tickets.map(({ host }) => host),
  );
  const live = rows.filter(({ state }) => state === 'posted' || state === 'unposted');
  const jobs = new Map(live.map(({ host, job }) => [host, job]));
  return new Set(
    tickets.filter(({ host, job }) => jobs.get(host) === job).map(({ token }) => token),
  );
}

/** Gives a job to each origin that has none. True also asks for the sitemaps in its robots.txt. */
export async function call(
  sql: Sql,
  origins: ReadonlyMap<string, boolean>,
  revision: string,
): Promise<Call[]> {
  if (origins.size === 0) return [];
  const ifJobless = (column: string): string => `${column} = CASE
    WHEN hosts.state IN ('idle', 'starved') THEN excluded.${column} ELSE hosts.${column} END`;
  const calls = await sql<Call>(
    `INSERT INTO rxcrawl.hosts (crawl_id, state, job, id, origin, survey)
    SELECT $1, 'unposted', $2, * FROM unnest($3::uuid[], $4::text[], $5::boolean[])
    ON CONFLICT (crawl_id, id) DO UPDATE
    SET ${['state', 'job', 'taken'].map(ifJobless).join()}, survey = hosts.survey OR excluded.survey
    WHERE hosts.state IN ('idle', 'starved') OR excluded.survey RETURNING ${CALL}`,
    revision,
    Array.from(origins.keys(), digestOf),
    [...origins.keys()],
    [...origins.values()],
  );
  return calls.filter(({ job }) => job === revision);
}

/** Gives new jobs to hosts that had stopped at the page limit. */
export const revive = (sql: Sql, count: number, revision: string): Promise<Call[]> =>
  sql(
    `UPDATE rxcrawl.hosts SET state = 'unposted', job = $3, taken = 0 WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM rxcrawl.hosts WHERE crawl_id = $1 AND state = 'starved' LIMIT $2))
    RETURNING ${CALL}`,
    count,
    revision,
  );

export const unposted = (sql: Sql): Promise<Call[]> =>
  sql(`SELECT ${CALL} FROM rxcrawl.hosts WHERE crawl_id = $1 AND state = 'unposted' LIMIT 5000`);

/** Takes no lock on the crawl, and skips locked rows: their jobs are simply added again. */
export const markPosted = (sql: Sql, calls: readonly Call[]): Promise<unknown> =>
  sql(
    `UPDATE rxcrawl.hosts SET state = 'posted' WHERE ctid = ANY (ARRAY(
      SELECT found.ctid FROM unnest($2::uuid[], $3::bigint[]) AS call (host, job), LATERAL (
        SELECT ctid FROM rxcrawl.hosts WHERE crawl_id = $1 AND id = call.host AND job = call.job
        AND state = 'unposted' FOR NO KEY UPDATE SKIP LOCKED) AS found))`,
    calls.map(({ host }) => host),
    calls.map(({ job }) => job),
  );
