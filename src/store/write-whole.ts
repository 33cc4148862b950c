import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { codeOf, diskError } from '../errors.js';

/**
 * Makes a file whole or not at all, with any folder that it needs: `write` fills a temporary file in
 * `tempDir`, on the same disk, which is then renamed. It is synchronous since, for a page, that is
 * cheaper than four trips to the thread pool.
 */
export function writeWhole(path: string, tempDir: string, write: (temp: string) => void): void {
  const temp = join(tempDir, `.partial-${process.pid}-${threadId}`);
  try {
    inFolderOf(temp, () => write(temp));
    inFolderOf(path, () => renameSync(temp, path));
  } catch (error) {
    try {
      rmSync(temp, { force: true });
    } catch {
      // The first error is the one to report.
    }
    throw diskError(path, error);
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
