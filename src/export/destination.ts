import { createWriteStream, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, diskError } from '../errors.js';
import { interruptible } from '../interruption.js';
import { OWNER_ONLY } from '../store/owner-only.js';
import { pathOf, type SavedPages } from '../store/saved-pages.js';
import { moveFile, partialFileIn, removePartials } from '../store/write-whole.js';

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Where a one-file format goes. Without a path, that is standard output. */
export interface Destination {
  readonly path: string | undefined;
  readonly write: (chunks: Chunks) => Promise<void>;
}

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
