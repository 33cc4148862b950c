import { createReadStream, readFileSync, rmSync } from 'node:fs';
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

/** Removes the body's temporary file, unless a store has kept it. */
export function discardBody(body: Body): void {
  const { spool } = body;
  if (spool && !spool.kept) rmSync(spool.path, { force: true });
}
