import { createWriteStream, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, diskError } from '../errors.js';
import { interruptible } from '../interruption.js';
import type { Database } from '../store/database.js';
import { OWNER_ONLY } from '../store/owner-only.js';
import { pathOf, type SavedPages } from '../store/saved-pages.js';
import { moveFile, partialFileIn, removePartials } from '../store/write-whole.js';
import type { Cell } from '../text/format/csv.js';

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** One export: what it reads, what was asked for, and where it goes. */
export interface ExportJob {
  /** library.db for a format that needs the pages' text, and otherwise crawl.db. */
  readonly db: Database;
  readonly saved: SavedPages;
  /** A folder, a file, or `STDOUT`. */
  readonly to: string;
  readonly since: number | undefined;
  readonly chunkSize: number;
  readonly keep: readonly RegExp[];
  /** Keep in a corpus the pages that say `noindex`, and exact copies. */
  readonly allPages: boolean;
  /** Is told how many of those a corpus has left out. */
  readonly onCorpus: (leftOut: { readonly hidden: number; readonly copies: number }) => void;
  /** The query parameters that the crawl dropped. */
  readonly stripParam: RegExp | undefined;
  /** Overwrite files that no export wrote. */
  readonly force: boolean;
  readonly isPrivate: boolean;
  /** Writes a one-file format to `to`. */
  readonly write: (chunks: Chunks) => Promise<void>;
  readonly csvRow: (cells: readonly Cell[]) => string;
  readonly warn: (message: string) => void;
}

export const STDOUT = '-';

/**
 * Writes a file whole or not at all. One that it replaces keeps any link to it, and its permissions
 * unless it `isPrivate`.
 */
export async function streamToFile(path: string, chunks: Chunks, isPrivate = false): Promise<void> {
  const source = Readable.from(interruptible(chunks));
  try {
    const earlier = statSync(path, { throwIfNoEntry: false });
    // A pipe or a device cannot be replaced, and holds nothing to lose.
    if (earlier && !earlier.isFile()) return await pipeline(source, createWriteStream(path));

    const target = earlier ? realpathSync(path) : path;
    const modes = isPrivate ? OWNER_ONLY : undefined;
    mkdirSync(dirname(target), { recursive: true, mode: modes?.folder });
    removePartials(dirname(target));
    const temp = partialFileIn(dirname(target));
    const file = await open(temp, 'w', modes?.file);
    try {
      if (earlier && !isPrivate) await file.chmod(earlier.mode);
      await pipeline(source, file.createWriteStream({ flush: true }));
      moveFile(temp, target);
    } finally {
      await file.close();
      rmSync(temp, { force: true });
    }
  } catch (error) {
    throw codeOf(error) ? diskError(path, error) : error;
  }
}

/** A saved file's name without the folder that all of them are in. */
export const withinPages = (saved: SavedPages, file: string): string =>
  relative(resolve(saved.dir, 'pages'), pathOf(saved, file));
