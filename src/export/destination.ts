import { createWriteStream, mkdirSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, diskError } from '../errors.js';
import { pathOf, type Shelf } from '../store/saved-pages.js';
import { print } from '../terminal/output/output.js';

type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Streams a one-file format to a file, or without one, to standard output. */
export async function writeOut(path: string | undefined, chunks: Chunks): Promise<void> {
  if (path === undefined) return print(chunks);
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
export const withinPages = (shelf: Shelf, file: string): string =>
  relative(resolve(shelf.dir, 'pages'), pathOf(shelf, file));
