import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { codeOf, diskError } from '../errors.js';

/**
 * Makes a file whole or not at all, with any folder that it needs: `write` fills a draft in the
 * folder `drafts`, on the same disk, which is then renamed. It is synchronous since, for a page, that
 * is cheaper than four trips to the thread pool.
 */
export function writeWhole(path: string, drafts: string, write: (draft: string) => void): void {
  const draft = join(drafts, `.partial-${process.pid}-${threadId}`);
  try {
    inFolderOf(draft, () => write(draft));
    inFolderOf(path, () => renameSync(draft, path));
  } catch (error) {
    try {
      rmSync(draft, { force: true });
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
