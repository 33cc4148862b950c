import { copyFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { defer, map, of, type Observable } from 'rxjs';
import { spooledBody, type Body } from '../web/http/body.js';
import { fileNameOf } from './file-name.js';
import { moveFile, writeWhole } from './write-whole.js';

/** Where a file goes, and where it lies until it is whole. */
export interface Placement {
  readonly path: string;
  readonly tempDir: string;
  readonly isPrivate: boolean;
}

/** Writes a file on another thread. Undefined if that would not pay. */
export type Writer = (body: Body, placement: Placement) => Observable<unknown> | undefined;

interface Layout {
  /** What each name starts with. */
  readonly prefix?: string;
  /** Where a file lies until it is whole. On the same disk; by default `dir` itself. */
  readonly partial?: string;
  /** Whether its files are for their owner only, from the start. */
  readonly isPrivate?: boolean;
}

/** Keeps bodies as files whose paths mirror the URLs. It emits each path, relative to `dir`. */
export function fileStore(
  dir: string,
  { prefix = '', partial = dir, isPrivate = false }: Layout = {},
): BodyStore {
  const saveWith: NonNullable<BodyStore['saveWith']> = (
    write,
    { url, contentType, body, variant },
  ) =>
    defer(() => {
      const name = prefix + fileNameOf(url, contentType, variant);
      const placement = { path: `${dir}/${name}`, tempDir: partial, isPrivate };
      const onThread = write?.(body, placement);
      if (onThread) return onThread.pipe(map(() => name));
      place(body, placement);
      return of(name);
    });
  return {
    saveWith,
    save: (page) => saveWith(undefined, page),
    keepPrivate: () => void (isPrivate = true),
    find(name) {
      const stats = statSync(join(dir, name), { throwIfNoEntry: false });
      return stats && spooledBody(join(dir, name), stats.size);
    },
  };
}

function place(body: Body, { path, tempDir, isPrivate }: Placement): void {
  const { spool } = body;
  if (!spool)
    return writeWhole(path, tempDir, (temp) => writeFileSync(temp, body.bytes()), isPrivate);
  const canMove = !spool.kept && dirname(spool.path) === tempDir;
  writeWhole(
    path,
    tempDir,
    (temp) => (canMove ? moveFile : copyFileSync)(spool.path, temp),
    isPrivate,
  );
  if (canMove) Object.assign(spool, { path, kept: true });
}

export interface StoredBody {
  readonly url: string;
  /** Such as `text/html`. */
  readonly contentType: string;
  readonly body: Body;
  /** Tells the answer to a POST from others at the same URL. Absent for a GET. */
  readonly variant?: string;
}

/** The port behind `savePage`. */
export interface BodyStore {
  /** @internal It has no place for the answers that are fetched beside a page. */
  readonly keepsOnePerUrl?: boolean;
  /** Keeps a body, whole or not at all, and emits the name that it is kept under. */
  save(page: StoredBody): Observable<string>;
  /** @internal The same, on the second thread where that pays. */
  saveWith?(write: Writer | undefined, page: StoredBody): Observable<string>;
  /** @internal The body that is kept under a name; undefined if it is no longer there. */
  find?(name: string): Body | undefined;
  /** @internal Makes what it holds, and all that follows, readable by its owner only. */
  keepPrivate?(): void;
}
