import { createWriteStream, mkdirSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, diskError, messageOf } from '../errors.js';
import { pathOf, type SavedPages } from '../store/saved-pages.js';

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Where a one-file format goes. Without a path, that is standard output. */
export interface Destination {
  readonly path: string | undefined;
  readonly write: (chunks: Chunks) => Promise<void>;
}

export async function streamToFile(path: string, chunks: Chunks): Promise<void> {
  try {
    mkdirSync(dirname(path), { recursive: true });
    await pipeline(Readable.from(chunks), createWriteStream(path));
  } catch (error) {
    throw codeOf(error) ? diskError(path, error) : error;
  }
}

/** Makes one file of a format that is a folder. */
export function makeFile(path: string, write: (path: string) => void): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    write(path);
  } catch (error) {
    throw diskError(path, error);
  }
}

/** A saved file's name without the folder that all of them are in. */
export const withinPages = (saved: SavedPages, file: string): string =>
  relative(resolve(saved.dir, 'pages'), pathOf(saved, file));

/** The warning for a saved file that cannot be read. The export goes on without it. */
export const leftOut = (url: string, file: string, error: unknown): string =>
  `left out ${url}: ${codeOf(error) === 'ENOENT' ? `${file} is missing` : messageOf(error)}`;
