import { copyFileSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { defer, of } from 'rxjs';
import { codeOf, diskError } from '../errors.js';
import { spooledBody, type Body } from '../web/body.js';
import type { BodyStore } from './body-store.js';
import { fileNameOf } from './file-name.js';

interface Layout {
  /** What each name starts with. */
  readonly prefix?: string;
  /** Where a file lies until it is whole. On the same disk; by default `dir` itself. */
  readonly partial?: string;
}

/** Keeps bodies as files whose paths mirror the URLs. It emits each path, relative to `dir`. */
export function fileStore(dir: string, { prefix = '', partial }: Layout = {}): BodyStore {
  const draft = join(partial ?? dir, `.partial-${process.pid}-${threadId}`);
  return {
    find(name) {
      const stats = statSync(join(dir, name), { throwIfNoEntry: false });
      return stats && spooledBody(join(dir, name), stats.size);
    },
    save: ({ url, contentType, body }) =>
      defer(() => {
        const name = prefix + fileNameOf(url, contentType);
        try {
          place(body, join(dir, name), draft);
        } catch (error) {
          rmSync(draft, { force: true });
          throw diskError(join(dir, name), error);
        }
        return of(name);
      }),
  };
}

/** Synchronous: for a page, that is cheaper than four trips to the thread pool. */
function place(body: Body, path: string, draft: string): void {
  const { spool } = body;
  if (spool && !spool.kept && dirname(spool.path) === dirname(draft)) {
    inFolderOf(path, () => renameSync(spool.path, path));
    Object.assign(spool, { path, kept: true });
    return;
  }
  inFolderOf(draft, () =>
    spool ? copyFileSync(spool.path, draft) : writeFileSync(draft, body.bytes()),
  );
  inFolderOf(path, () => renameSync(draft, path));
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
