import { createWriteStream, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, gunzipSync } from 'node:zlib';
import { codeOf, diskError } from '../../errors.js';
import { memoryBody, spooledBody, type Body } from '../../web/http/body.js';
import type { Bucket } from '../bucket.js';
import type { Sql } from '../database/sql.js';

interface Wanted {
  readonly id: number;
  readonly bytes: number | null;
}

type Stored = { gzip: Buffer; object: null } | { gzip: null; object: string };

/** No more than this many bytes of bodies are asked for at a time. */
const PORTION = 2 ** 21;

/** The saved bodies of these URLs. One too large for a single query is spooled under `tempDir`. */
export async function* bodiesOf(
  sql: Sql,
  bucket: Bucket,
  wanted: readonly Wanted[],
  tempDir: string,
): AsyncIterable<[id: number, body: Body]> {
  const portions: number[][] = [];
  let room = -1;
  for (const { id, bytes } of wanted) {
    const size = bytes ?? 0;
    if (size > PORTION) {
      const body = await spool(slices(sql, bucket, id), join(tempDir, 'body'));
      if (body) yield [id, body];
      continue;
    }
    if (size > room) {
      portions.push([]);
      room = PORTION;
    }
    portions.at(-1)?.push(id);
    room -= size;
  }
  for (const ids of portions)
    for (const [id, bytes] of await unpacked(sql, bucket, ids)) yield [id, memoryBody(bytes)];
}

export async function unpacked(
  sql: Sql,
  bucket: Bucket,
  ids: readonly number[],
): Promise<Map<number, Buffer>> {
  const rows = await sql<Stored & { id: number }>(
    'SELECT url_id AS id, gzip, object FROM rxcrawl.bodies WHERE crawl_id = $1 AND url_id = ANY ($2)',
    ids,
  );
  const packed = await Promise.all(rows.map(async (row) => row.gzip ?? bucket.get(row.object)));
  return new Map(rows.map(({ id }, n) => [id, gunzipSync(packed[n]!)]));
}

async function* slices(sql: Sql, bucket: Bucket, id: number): AsyncGenerator<Uint8Array> {
  for (let from = 1; ; from += PORTION) {
    const [row] = await sql<Stored>(
      `SELECT substr(gzip, $3, ${PORTION}) AS gzip, object FROM rxcrawl.bodies WHERE crawl_id = $1 AND url_id = $2`,
      id,
      from,
    );
    if (row?.object) yield await bucket.get(row.object);
    if (!row?.gzip?.length) return;
    yield row.gzip;
  }
}

async function spool(packed: AsyncGenerator<Uint8Array>, path: string): Promise<Body | undefined> {
  const first = await packed.next();
  if (first.done) return undefined;
  const unpack = createGunzip();
  unpack.write(first.value);
  try {
    await pipeline(packed, unpack, createWriteStream(path));
  } catch (error) {
    rmSync(path, { force: true });
    throw codeOf(error) === 'ENOSPC' ? diskError(path, error) : error;
  }
  return spooledBody(path, statSync(path).size);
}
