import { QUEUE_ORDER } from '../../frontier/storage/url-store.js';
import { MAX_WITNESSES } from '../../frontier/scheduling/outage-watch.js';
import { digestOf } from './rows.js';
import type { Sql } from './sql.js';
import { Role } from '../../store/roles.js';

// The statements on rxcrawl.hosts. In a shared commit, only a host's own lease changes its row.

/** What a host lease has to store. Undefined leaves a column as it is. */
export interface HostState {
  readonly host: string;
  readonly token: string;
  /** It takes the host over. */
  readonly isNew: boolean;
  /** A `Pace`, a `HostHealth` and an `Experience`, as JSON. */
  readonly pace?: string;
  readonly health?: string;
  readonly experience?: string;
  readonly isSurveyed: boolean;
}

/** What a host lease starts from. */
export interface LoadedHostState {
  readonly token: string;
  /** Its robots.txt is wanted for the sitemaps that it names. */
  readonly survey: boolean;
  readonly pace: string | null;
  readonly health: string | null;
  readonly experience: string | null;
  /** A few that the host has served, by which to tell later whether it is down. */
  readonly pages: readonly string[];
  /** Since the pace was stored, and since a lease was found never to have been handed back, in ms. */
  readonly age: number | null;
  readonly sinceLoss: number | null;
}

const since = (column: string): string =>
  `floor(extract(epoch FROM clock_timestamp() - ${column}) * 1000)::float8`;

/** Saves and returns the leases that are new or still own their hosts. The rest are fenced off. */
export async function saveOwned(
  sql: Sql,
  states: readonly HostState[],
): Promise<LoadedHostState[]> {
  if (states.length === 0) return [];
  return sql(
    `UPDATE rxcrawl.hosts SET lease = token, pace = coalesce(own.pace, hosts.pace),
      saved_at = CASE WHEN own.pace IS NULL THEN saved_at ELSE clock_timestamp() END,
      lost_at = CASE WHEN lease <> token THEN clock_timestamp() ELSE lost_at END,
      health = coalesce(own.health, hosts.health), experience = coalesce(own.experience, hosts.experience),
      survey = survey AND NOT "isSurveyed"
    FROM json_to_recordset($3) AS own (host uuid, token uuid, "isNew" boolean, pace text, health text, experience text, "isSurveyed" boolean)
    WHERE crawl_id = $1 AND id = ANY ($2::uuid[]) AND id = host AND ("isNew" OR lease = token)
    RETURNING token, survey, hosts.pace, CASE WHEN "isNew" THEN hosts.health END AS health,
      CASE WHEN "isNew" THEN hosts.experience END AS experience,
      ${since('saved_at')} AS age, ${since('lost_at')} AS "sinceLoss",
      ARRAY(SELECT url FROM rxcrawl.urls WHERE "isNew" AND crawl_id + 0 = $1 AND host_id = host
        AND status = 200 AND key IS NULL AND roles <> ${Role.action} LIMIT ${MAX_WITNESSES}) AS pages`,
    states.map(({ host }) => host),
    JSON.stringify(states, [
      'host',
      'token',
      'isNew',
      'pace',
      'health',
      'experience',
      'isSurveyed',
    ]),
  );
}

export async function end(sql: Sql, hosts: readonly string[]): Promise<void> {
  const text =
    'UPDATE rxcrawl.hosts SET lease = NULL WHERE crawl_id = $1 AND id = ANY ($2::uuid[])';
  if (hosts.length > 0) await sql(text, hosts);
}

/** Adds the origins that are new. True also asks for the sitemaps in an origin's robots.txt. */
export async function add(sql: Sql, origins: ReadonlyMap<string, boolean>): Promise<void> {
  if (origins.size === 0) return;
  await sql(
    `INSERT INTO rxcrawl.hosts (crawl_id, id, origin, survey)
    SELECT $1, * FROM unnest($2::uuid[], $3::text[], $4::boolean[]) AS seen (host, origin, survey)
    WHERE survey OR NOT EXISTS (SELECT FROM rxcrawl.hosts WHERE crawl_id = $1 AND id = host OFFSET 0)
    ON CONFLICT (crawl_id, id) DO UPDATE SET survey = hosts.survey OR excluded.survey`,
    Array.from(origins.keys(), digestOf),
    [...origins.keys()],
    [...origins.values()],
  );
}

const has = (todo: string): string => `(SELECT true FROM rxcrawl.urls
  WHERE crawl_id = $1 AND todo = '${todo}' AND host_id = hosts.id ORDER BY ${QUEUE_ORDER} LIMIT 1)`;

/** In SQL, that a host has something to fetch. */
export const HAS_WORK = `(survey OR ${has('settle')} OR ${has('release')})`;

export async function needingJobs(sql: Sql): Promise<string[]> {
  const text = `SELECT origin FROM rxcrawl.hosts WHERE crawl_id = $1 AND ${HAS_WORK}`;
  return (await sql<{ origin: string }>(text)).map(({ origin }) => origin);
}
