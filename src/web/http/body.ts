import { createHash } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
} from 'node:fs';
import { Readable } from 'node:stream';

/** A response body: in memory, or in a temporary file when it is large and not HTML. */
export interface Body {
  readonly size: number;
  /** Reads all of it into memory. */
  bytes(): Buffer;
  stream(): Readable;
  /** @internal Where a body that was streamed to disk lies. A store may move it away. */
  readonly spool?: Spool;
}

/** @internal */
interface Spool {
  path: string;
  /** Set once a store has moved the file to its final place. */
  kept: boolean;
}

export function memoryBody(bytes: Buffer): Body {
  return { size: bytes.length, bytes: () => bytes, stream: () => Readable.from([bytes]) };
}

export const NO_BODY: Body = memoryBody(Buffer.alloc(0));

/** @param kept The file is no temporary one, so it is neither moved nor removed. */
export function spooledBody(path: string, size: number, kept = false): Body {
  const spool: Spool = { path, kept };
  return {
    size,
    spool,
    bytes: () => readFileSync(spool.path),
    stream: () => createReadStream(spool.path),
  };
}

/** Reads a body of any size in little memory. Each chunk is overwritten by the next. */
export function* chunksOf(body: Body): Iterable<Uint8Array> {
  if (!body.spool) {
    yield body.bytes();
    return;
  }
  const buffer = Buffer.allocUnsafe(Math.min(body.size + 1, 2 ** 20));
  const file = openSync(body.spool.path, 'r');
  try {
    for (let size; (size = readSync(file, buffer)) > 0;) yield buffer.subarray(0, size);
  } finally {
    closeSync(file);
  }
}

/** The SHA-256 of some bytes or texts, in base64url. */
export function sha256Of(chunks: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('base64url');
}

export const sha256OfFile = (path: string): string =>
  sha256Of(chunksOf(spooledBody(path, statSync(path).size)));

/** A copy of the first bytes. */
export function headOf(body: Body, size: number): Buffer {
  const [first = new Uint8Array()] = chunksOf(body);
  return Buffer.from(first.subarray(0, size));
}

/** Removes the body's temporary file, unless a store has kept it. */
export function discardBody(body: Body): void {
  const { spool } = body;
  if (spool && !spool.kept) rmSync(spool.path, { force: true });
}
