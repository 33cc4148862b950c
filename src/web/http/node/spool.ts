import { createWriteStream, openSync, rmSync, type WriteStream } from 'node:fs';
import { join } from 'node:path';

/** A temporary file that takes a body too large for memory. */
export interface SpoolFile {
  readonly path: string;
  readonly stream: WriteStream;
  discard(): void;
}

export function openSpoolFile(dir: string): SpoolFile {
  const path = join(dir, `rxcrawl-${crypto.randomUUID()}.part`);
  // Opened at once: a file that came into being after an abort would be left behind.
  const stream = createWriteStream(path, { fd: openSync(path, 'wx'), highWaterMark: 1024 * 1024 });
  return {
    path,
    stream,
    discard() {
      stream.destroy();
      rmSync(path, { force: true });
    },
  };
}
