import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { codeOf, diskError } from '../errors.js';

const REFUSALS = new Set(['EPERM', 'EACCES', 'EBUSY']);
/** The waits double up to this, which makes about 2.5 s in all. */
const LONGEST_WAIT = 1280;

export const partialFileIn = (dir: string): string =>
  join(dir, `.partial-${process.pid}-${threadId}`);

/**
 * Makes a file whole or not at all, with any folder that it needs: `write` fills a temporary file in
 * `tempDir`, on the same disk, which is then renamed. It is synchronous since, for a page, that is
 * cheaper than four trips to the thread pool.
 */
export function writeWhole(path: string, tempDir: string, write: (temp: string) => void): void {
  const temp = partialFileIn(tempDir);
  try {
    inFolderOf(temp, () => write(temp));
    inFolderOf(path, () => moveFile(temp, path));
  } catch (error) {
    try {
      rmSync(temp, { force: true });
    } catch {
      // The first error is the one to report.
    }
    throw diskError(path, error);
  }
}

/** Renames, and waits out a refusal: Windows gives one while a virus scanner has either file open. */
export function moveFile(from: string, to: string): void {
  for (let wait = 5; ; wait *= 2) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (wait > LONGEST_WAIT || !REFUSALS.has(codeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
}

function inFolderOf(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    mkdirSync(dirname(path), { recursive: true });
    write();
  }
}
