import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { codeOf, diskError } from '../errors.js';
import { OWNER_ONLY, shutOutOthers } from './owner-only.js';

const REFUSALS = new Set(['EPERM', 'EACCES', 'EBUSY']);
/** The waits double up to this, which makes about 2.5 s in all. */
const LONGEST_WAIT = 1280;

export const partialFileIn = (dir: string): string =>
  join(dir, `.partial-${process.pid}-${threadId}`);

const PARTIAL = /^\.partial-(\d+)-\d+$/;
/** No writer leaves its file untouched for this long, so by then its process id is another's. */
const ABANDONED_AFTER = 3_600_000;

/** Removes the temporary files that killed processes have left in a folder. Call it before writing there. */
export function removePartials(dir: string, { recursive = false } = {}): void {
  try {
    for (const entry of readdirSync(dir, { withFileTypes: true })) {
      const path = join(dir, entry.name);
      const writer = Number(PARTIAL.exec(entry.name)?.[1]);
      if (recursive && entry.isDirectory()) removePartials(path, { recursive });
      if (!writer || !entry.isFile()) continue;
      if (!isAnotherProcess(writer) || Date.now() - lstatSync(path).mtimeMs > ABANDONED_AFTER)
        rmSync(path);
    }
  } catch (error) {
    // A folder that is not there yet, or is someone else's, is no reason to write nothing.
    if (!codeOf(error)) throw error;
  }
}

function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/**
 * Makes a file whole or not at all, with any folder that it needs: `write` fills a temporary file in
 * `tempDir`, on the same disk, which is then renamed. It is synchronous since, for a page, that is
 * cheaper than four trips to the thread pool.
 */
export function writeWhole(
  path: string,
  tempDir: string,
  write: (temp: string) => void,
  isPrivate = false,
): void {
  const mode = isPrivate ? OWNER_ONLY.folder : undefined;
  const temp = partialFileIn(tempDir);
  try {
    inFolderOf(temp, mode, () => write(temp));
    if (isPrivate) shutOutOthers(temp);
    inFolderOf(path, mode, () => moveFile(temp, path));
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

function inFolderOf(path: string, mode: number | undefined, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    mkdirSync(dirname(path), { recursive: true, mode });
    write();
  }
}
