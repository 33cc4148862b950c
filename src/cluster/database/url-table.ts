import type { PoolClient } from 'pg';
import type { SkipReason } from '../../frontier/events.js';
import { QUEUE_ORDER } from '../../frontier/rules/order.js';
import { ENTRY_COLUMNS, type EntryRow } from '../../frontier/storage/sqlite-rows.js';
import { conditionOf, type Entry } from '../../frontier/storage/url-store.js';
import type { MissingReads, ReadSet, WriteSet } from '../commit/write-set.js';
import { CHANGING, digestOf, entryOf, FIXED, OF_OUTCOME, outcomeRowOf, rowOf } from './rows.js';
import type { Sql } from './sql.js';

// The statements on rxcrawl.urls. Plans are made while the table is small and kept while it grows,
// so each is written to leave the planner one index to choose.

const SELECT = `SELECT ${ENTRY_COLUMNS} FROM rxcrawl.urls WHERE crawl_id = $1`;
const PASSED_OVER = `${SELECT} AND ${conditionOf({ passedOver: true })}`;
const forEach = (type: string, select: string): string =>
  `SELECT found.* FROM unnest($2::${type}[]) AS wanted, LATERAL (${select} OFFSET 0) AS found`;

/** Loads the rows that the rules asked for and did not find in the read set. */
export async function fill(sql: Sql, reads: ReadSet, missing: MissingReads): Promise<void> {
  const read = async (text: string, ...values: unknown[]): Promise<void> => {
    for (const row of await sql<EntryRow>(text, ...values)) reads.add(entryOf(row));
  };
  if (missing.keys.size > 0) {
    for (const key of missing.keys) reads.ids.set(key, undefined);
    await read(
      forEach('uuid', `${SELECT} AND digest = wanted`),
      Array.from(missing.keys, digestOf),
    );
  }
  if (missing.linksOf.size > 0) {
    const select = 'SELECT id, links FROM rxcrawl.urls WHERE crawl_id = $1 AND id = wanted';
    const rows = await sql<{ id: number; links: string | null }>(forEach('int', select), [
      ...missing.linksOf,
    ]);
    for (const row of rows) {
      const links = JSON.parse(row.links ?? '[]') as number[];
      reads.links.set(row.id, links);
      for (const id of links.map(Math.abs)) if (!reads.entries.has(id)) missing.ids.add(id);
    }
  }
  if (missing.ids.size > 0)
    await read(forEach('int', `${SELECT} AND id = wanted`), [...missing.ids]);

  const hosts: string[] = [];
  for (const name of missing.selections) {
    reads.selections.add(name);
    if (name.startsWith('http')) hosts.push(digestOf(name));
    else await read(`${SELECT} AND ${name}`);
  }
  if (hosts.length > 0) await read(forEach('uuid', `${PASSED_OVER} AND host_id = wanted`), hosts);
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
const ROWS_A_STATEMENT = 5000;

export async function write(sql: Sql, writes: WriteSet, revision: string): Promise<void> {
  const [put, recorded]: [object[], object[]] = [[], []];
  for (const entry of writes.changed.values()) {
    const visit = writes.recorded.get(entry.id);
    if (visit) recorded.push(outcomeRowOf(entry, visit));
    else put.push(rowOf(entry));
  }
  for (const [text, rows] of [[PUT, put] as const, [RECORD, recorded] as const]) {
    for (let at = 0; at < rows.length; at += ROWS_A_STATEMENT) {
      await sql(text, revision, JSON.stringify(rows.slice(at, at + ROWS_A_STATEMENT)));
    }
  }
  if (writes.records.size === 0) return;
  await sql(
    `UPDATE rxcrawl.urls SET records = scraped.json FROM unnest($2::int[], $3::text[]) AS scraped (page, json)
    WHERE crawl_id = $1 AND id = ANY ($2) AND id = scraped.page`,
    [...writes.records.keys()],
    [...writes.records.values()],
  );
}

/** Each body goes as a parameter of its own, which is sent as it is and not in hex. */
export async function writeBodies(
  client: PoolClient,
  crawlId: number,
  bodies: ReadonlyMap<number, Buffer>,
): Promise<void> {
  if (bodies.size === 0) return;
  const rows = Array.from(bodies, (_, index) => `($1, $${2 * index + 2}, $${2 * index + 3})`);
  await client.query(
    `INSERT INTO rxcrawl.bodies (crawl_id, url_id, gzip) VALUES ${rows.join()}
    ON CONFLICT (crawl_id, url_id) DO UPDATE SET gzip = excluded.gzip`,
    [crawlId, ...[...bodies].flat()],
  );
}

export interface Claim {
  readonly host: string;
  /** How many to take from the host's queue. */
  readonly fresh: number;
  /** The ids that the worker has claimed already. */
  readonly held: readonly number[];
}

/** Takes URLs off hosts' queues, and with them those that were claimed but that no worker holds. */
export async function claim(
  sql: Sql,
  claims: readonly Claim[],
): Promise<{ entries: Entry[]; fresh: number }> {
  if (claims.length === 0) return { entries: [], fresh: 0 };
  const rows = await sql<EntryRow & { fresh: boolean }>(
    `WITH claims AS (SELECT * FROM unnest($2::uuid[], $3::int[]) AS claims (host, fresh)),
    taken AS (
      UPDATE rxcrawl.urls SET todo = 'settle' WHERE ctid = ANY (ARRAY(
        SELECT next.ctid FROM claims, LATERAL (
          SELECT ctid FROM rxcrawl.urls WHERE crawl_id = $1 AND todo = 'release' AND host_id = host
          ORDER BY ${QUEUE_ORDER} LIMIT fresh) AS next))
      RETURNING ${ENTRY_COLUMNS})
    SELECT *, true AS fresh FROM taken UNION ALL
    SELECT placed.*, false FROM claims, LATERAL (
      ${SELECT} AND todo = 'settle' AND host_id = host AND id <> ALL ($4::int[]) OFFSET 0) AS placed`,
    claims.map(({ host }) => host),
    claims.map(({ fresh }) => fresh),
    claims.flatMap(({ held }) => held),
  );
  return { entries: rows.map(entryOf), fresh: rows.filter(({ fresh }) => fresh).length };
}

/** Puts back what was claimed on these hosts, and says how many. A redirect's target stays claimed. */
export async function unclaim(sql: Sql, hosts: readonly string[]): Promise<number> {
  if (hosts.length === 0) return 0;
  const claimed = `SELECT ctid FROM rxcrawl.urls
    WHERE crawl_id = $1 AND todo = 'settle' AND host_id = wanted AND redirects IS NULL`;
  const text = `UPDATE rxcrawl.urls SET todo = 'release'
    WHERE ctid = ANY (ARRAY(${forEach('uuid', claimed)})) RETURNING id`;
  return (await sql(text, hosts)).length;
}

/** Takes some of the skips whose events are still to come. */
export async function takeSkips(
  sql: Sql,
  except: readonly SkipReason[],
  revision: string,
): Promise<{ entries: Entry[]; areAll: boolean }> {
  const rows = await sql<EntryRow>(
    `UPDATE rxcrawl.urls SET todo = NULL, revision = $3 WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM rxcrawl.urls WHERE crawl_id = $1 AND todo = 'announce' AND reason <> ALL ($2)
      LIMIT ${ROWS_A_STATEMENT})) RETURNING ${ENTRY_COLUMNS}`,
    except,
    revision,
  );
  const entries = rows.map(entryOf).sort((a, b) => a.id - b.id);
  return { entries, areAll: rows.length < ROWS_A_STATEMENT };
}
