import type { SkipReason } from '../../frontier/events.js';
import { conditionOf, QUEUE_ORDER, type Entry } from '../../frontier/storage/url-store.js';
import { ENTRY_COLUMNS, type EntryRow } from '../../frontier/storage/sqlite-rows.js';
import { groupBy } from '../../group-by.js';
import { PRIOR_SAMPLE } from '../../recrawl/learning.js';
import { Role } from '../../store/roles.js';
import { HAS_PAGE_STATUS } from '../../store/saved-pages.js';
import type { Headers } from '../../web/http/http.js';
import type { PendingOutcome } from '../commit/apply.js';
import type { Dates } from '../commit/calendar.js';
import type { MissingReads, ReadSet, WriteSet } from '../commit/write-set.js';
import {
  CHANGING,
  datesOf,
  digestOf,
  entryOf,
  FIXED,
  OF_OUTCOME,
  outcomeRowOf,
  rowOf,
  type DatesRow,
} from './rows.js';
import type { Queryable, Sql } from './sql.js';

// The statements on rxcrawl.urls. Plans are made while the table is small and kept while it grows,
// so each is written to leave the planner one index to choose.

const SELECT = `SELECT ${ENTRY_COLUMNS}, dates FROM rxcrawl.urls WHERE crawl_id = $1`;
/** Without the `+ 0`, a plan may go through all of the crawl's URLs by the primary key. */
const BY_DIGEST = `SELECT ${ENTRY_COLUMNS}, dates FROM rxcrawl.urls WHERE digest = wanted AND crawl_id + 0 = $1`;
const PASSED_OVER = `${SELECT} AND ${conditionOf({ passedOver: true })}`;
const LINKS = `SELECT id, coalesce(links, '[]')::json AS links FROM rxcrawl.urls WHERE crawl_id = $1 AND id = wanted`;
const TARGETS = `SELECT abs(json_array_elements_text(links)::int) FROM (${LINKS}) AS page`;
const ANSWERED = 'FROM rxcrawl.urls WHERE crawl_id + 0 = $1 AND status IS NOT NULL';
const PLANS = `SELECT host_id, dates ${ANSWERED} AND host_id = wanted LIMIT ${PRIOR_SAMPLE}`;
/** Runs `select` for each item of `$2`, as `wanted`. `OFFSET 0` keeps that from becoming a join. */
const forEach = (type: string, select: string): string =>
  `SELECT found.* FROM unnest($2::${type}[]) AS wanted, LATERAL (${select} OFFSET 0) AS found`;

/** Loads the rows that the rules asked for and did not find in the read set. */
export async function fill(sql: Sql, reads: ReadSet, missing: MissingReads): Promise<void> {
  const queries: Promise<(EntryRow & DatesRow)[]>[] = [];
  const read = (type: string, select: string, wanted: unknown[]): void => {
    if (wanted.length > 0) queries.push(sql(forEach(type, select), wanted));
  };
  for (const key of missing.keys) reads.ids.set(key, undefined);
  read('uuid', BY_DIGEST, Array.from(missing.keys, digestOf));
  read('int', `${SELECT} AND id = wanted`, [...missing.ids]);
  read('int', `${SELECT} AND id = ANY (ARRAY(${TARGETS}))`, [...missing.linksOf]);
  read('uuid', `${PASSED_OVER} AND host_id = wanted`, Array.from(missing.passedOverAt, digestOf));
  for (const condition of missing.conditions) queries.push(sql(`${SELECT} AND ${condition}`));
  for (const name of [...missing.passedOverAt, ...missing.conditions]) reads.selections.add(name);

  const [plans, pages, ...found] = await Promise.all([
    missing.plansAt.size === 0
      ? []
      : sql<DatesRow & { host_id: string }>(
          forEach('uuid', PLANS),
          Array.from(missing.plansAt, digestOf),
        ),
    missing.linksOf.size === 0
      ? []
      : sql<{ id: number; links: number[] }>(forEach('int', LINKS), [...missing.linksOf]),
    ...queries,
  ]);
  for (const { id, links } of pages) reads.links.set(id, links);
  for (const row of found.flat()) reads.add(entryOf(row), datesOf(row));
  const byHost = groupBy(plans, (row) => row.host_id.replaceAll('-', ''));
  for (const origin of missing.plansAt)
    reads.plans.set(
      origin,
      (byHost.get(digestOf(origin)) ?? []).flatMap((row) => datesOf(row).plan ?? []),
    );
}

function upsert(changing: readonly string[]): string {
  const columns = [...FIXED, ...changing].join();
  return `INSERT INTO rxcrawl.urls (crawl_id, revision, ${columns})
    SELECT $1, $2, ${columns} FROM json_populate_recordset(NULL::rxcrawl.urls, $3)
    ON CONFLICT (crawl_id, id) DO UPDATE
    SET ${['revision', ...changing].map((name) => `${name} = excluded.${name}`).join()}`;
}

const PUT = upsert(CHANGING);
const RECORD = upsert([...CHANGING, ...OF_OUTCOME]);
const EPISODES = `INSERT INTO rxcrawl.history SELECT $1, $2, * FROM unnest($3::int[], $4::text[], $5::text[])`;
export const ROWS_A_STATEMENT = 5000;

export function write(sql: Sql, writes: WriteSet, revision: string): Promise<unknown> {
  const [put, recorded]: [object[], object[]] = [[], []];
  const { calendar } = writes;
  for (const id of new Set([...writes.changed.keys(), ...calendar.changed.keys()])) {
    const [entry, visit] = [writes.get(id), writes.recorded.get(id)];
    if (visit) recorded.push(outcomeRowOf(entry, calendar.datesOf(id), visit));
    else put.push(rowOf(entry, calendar.datesOf(id)));
  }
  const queries: Promise<unknown>[] = [];
  for (const [text, rows] of [[RECORD, recorded] as const, [PUT, put] as const]) {
    for (let at = 0; at < rows.length; at += ROWS_A_STATEMENT) {
      queries.push(sql(text, revision, JSON.stringify(rows.slice(at, at + ROWS_A_STATEMENT))));
    }
  }
  const episodes = [...calendar.history.values()];
  const columns = [
    episodes.map((each) => JSON.stringify(each)),
    episodes.map(({ doubt }) => doubt),
  ];
  if (episodes.length > 0)
    queries.push(sql(EPISODES, revision, [...calendar.history.keys()], ...columns));
  return Promise.all(queries);
}

/** Each body goes as a parameter of its own, which is sent as it is and not in hex. */
export async function writeBodies(
  client: Queryable,
  crawlId: number,
  outcomes: readonly PendingOutcome[],
): Promise<void> {
  const bodies = new Map<number, unknown[]>();
  for (const outcome of outcomes) {
    if (!('visit' in outcome) || !outcome.body) continue;
    const { visit, body } = outcome;
    bodies.set(visit.lease.id, typeof body === 'string' ? [null, body] : [body, null]);
  }
  if (bodies.size === 0) return;
  const rows = Array.from(bodies, (_, n) => `($1, $${3 * n + 2}, $${3 * n + 3}, $${3 * n + 4})`);
  await client.query(
    `INSERT INTO rxcrawl.bodies (crawl_id, url_id, gzip, object) VALUES ${rows.join()}
    ON CONFLICT (crawl_id, url_id) DO UPDATE SET gzip = excluded.gzip, object = excluded.object`,
    [crawlId, ...[...bodies].flat(2)],
  );
}

export interface Claim {
  readonly host: string;
  /** How many to take from the host's queue. */
  readonly wants: number;
  /** The ids that the worker has in hand already. */
  readonly held: readonly number[];
}

/** A URL, with what there is of its last answer. */
export interface Claimed {
  readonly entry: Entry;
  readonly dates: Dates;
  readonly headers: Headers | undefined;
  readonly bytes: number;
}

type ClaimedRow = EntryRow & DatesRow & { readonly headers: string | null; readonly bytes: number };

const CLAIMED = `SELECT ${ENTRY_COLUMNS}, dates, headers, bytes::float8`;

const claimedOf = (row: ClaimedRow): Claimed => ({
  entry: entryOf(row),
  dates: datesOf(row),
  headers: row.headers === null ? undefined : (JSON.parse(row.headers) as Headers),
  bytes: row.bytes,
});

/** The heads of hosts' queues, and their redirects' targets. The lease on a host keeps other workers off them. */
export async function claim(sql: Sql, claims: readonly Claim[]): Promise<Claimed[]> {
  if (claims.length === 0) return [];
  const those = (todo: string): string => `${CLAIMED} FROM rxcrawl.urls
    WHERE crawl_id = $1 AND todo = '${todo}' AND host_id = host AND id <> ALL ($4::int[]) ORDER BY ${QUEUE_ORDER}`;
  const rows = await sql<ClaimedRow>(
    `SELECT found.* FROM unnest($2::uuid[], $3::int[]) AS claims (host, wants),
    LATERAL ((${those('release')} LIMIT wants) UNION ALL (${those('settle')})) AS found`,
    claims.map(({ host }) => host),
    claims.map(({ wants }) => wants),
    claims.flatMap(({ held }) => held),
  );
  return rows.map(claimedOf);
}

/** A host's pages that are nearest to its seed, HTML first. */
export async function sampleOf(sql: Sql, origin: string): Promise<Claimed[]> {
  const text = `SELECT * FROM (${CLAIMED} ${ANSWERED} AND host_id = $2 AND ${HAS_PAGE_STATUS} AND location IS NULL
      AND key IS NULL AND roles & ${Role.linked} > 0 ORDER BY depth LIMIT 100) AS near
    ORDER BY content_type NOT LIKE '%html%', depth, length(url) LIMIT 13`;
  return (await sql<ClaimedRow>(text, digestOf(origin))).map(claimedOf);
}

/** Takes the skips whose events are still to come, up to `ROWS_A_STATEMENT`. */
export async function takeSkips(
  sql: Sql,
  except: readonly SkipReason[],
  revision: string,
): Promise<Entry[]> {
  const rows = await sql<EntryRow>(
    `UPDATE rxcrawl.urls SET todo = NULL, revision = $3 WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM rxcrawl.urls WHERE crawl_id = $1 AND todo = 'announce' AND reason <> ALL ($2)
      LIMIT ${ROWS_A_STATEMENT})) RETURNING ${ENTRY_COLUMNS}`,
    except,
    revision,
  );
  return rows.map(entryOf).sort((a, b) => a.id - b.id);
}
