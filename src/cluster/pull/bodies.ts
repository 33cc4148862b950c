import { createWriteStream, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, gunzipSync } from 'node:zlib';
import type { PoolClient } from 'pg';
import { codeOf, diskError } from '../../errors.js';
import { memoryBody, spooledBody, type Body } from '../../web/http/body.js';

interface Wanted {
  readonly id: number;
  readonly bytes: number | null;
}

/** No more than this many bytes of bodies are asked for at a time. */
const PORTION = 2 ** 21;

/** The saved bodies of these URLs. One too large for a single query is spooled under `tempDir`. */
export async function* bodiesOf(
  db: PoolClient,
  crawlId: number,
  wanted: readonly Wanted[],
  tempDir: string,
): AsyncIterable<[id: number, body: Body]> {
  const portions: number[][] = [];
  let room = -1;
  for (const { id, bytes } of wanted) {
    const size = bytes ?? 0;
    if (size > PORTION) {
      const body = await spool(slices(db, crawlId, id), join(tempDir, 'body'));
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
  for (const ids of portions) {
    const { rows } = await db.query<{ url_id: number; gzip: Buffer }>(
      'SELECT url_id, gzip FROM rxcrawl.bodies WHERE crawl_id = $1 AND url_id = ANY ($2)',
      [crawlId, ids],
    );
    for (const { url_id, gzip } of rows) yield [url_id, memoryBody(gunzipSync(gzip))];
  }
}

async function* slices(db: PoolClient, crawlId: number, id: number): AsyncGenerator<Buffer> {
  for (let from = 1; ; from += PORTION) {
    const { rows } = await db.query<{ slice: Buffer }>(
      `SELECT substr(gzip, $3, ${PORTION}) AS slice FROM rxcrawl.bodies WHERE crawl_id = $1 AND url_id = $2`,
      [crawlId, id, from],
    );
    if (!rows[0]?.slice.length) return;
    yield rows[0].slice;
  }
}

async function spool(packed: AsyncGenerator<Buffer>, path: string): Promise<Body | undefined> {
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
