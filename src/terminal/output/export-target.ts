import { existsSync, fchmodSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { codeOf, FatalError, UsageError } from '../../errors.js';
import { streamToFile, type Chunks, type Destination } from '../../export/destination.js';
import { ForeignFilesError } from '../../export/export-folder.js';
import { OWN_FILES } from '../../store/folder.js';
import { OWNER_ONLY } from '../../store/owner-only.js';
import { plural } from '../../text/format/figures.js';
import { warn } from './messages.js';
import { printsToNewFile } from './spreadsheet.js';
import { print } from './stdout.js';

const FILES_TO_NAME = 5;

/** What a file's ending leads its reader to expect, with the likeliest format first. */
const ENDINGS = [
  [/\.csv(\.gz)?$/i, ['csv']],
  [/\.jsonl(\.gz)?$/i, ['jsonl', 'chunks']],
  [/\.xml(\.gz)?$/i, ['sitemap']],
  [/\.warc(\.gz)?$/i, ['warc']],
] as const;

export const formatsFor = (to: string): readonly (typeof ENDINGS)[number][1][number][] =>
  ENDINGS.find(([ending]) => ending.test(to))?.[1] ?? [];

/** Refuses a `--to` that would overwrite the crawl, and warns of a name that belies its contents. */
export function checkDestination(dir: string, to: string, format: string): void {
  const [top = ''] = relative(realPath(dir), realPath(to)).split(sep);
  if (top === '' || OWN_FILES.test(top)) {
    throw new UsageError(`--to: ${to} is part of the crawl itself; name another place`);
  }
  const expected: readonly string[] = formatsFor(to);
  if (expected.length > 0 && !expected.includes(format))
    warn(`${to} will hold ${format}, whatever its name`);
}

/**
 * The file that `--to` names, packed or not as its name says, or else standard output.
 *
 * @param isPacked The format comes gzipped.
 */
export function destinationOf(
  { to, isPrivate }: { readonly to: string | undefined; readonly isPrivate: boolean },
  isPacked = false,
): Destination {
  if (to === undefined) {
    if (isPrivate && printsToNewFile()) shutStdout();
    return { path: to, write: print };
  }
  const recode = isPacked ? /\.warc$/i.test(to) && createGunzip : /\.gz$/i.test(to) && createGzip;
  // An error on the way destroys the stream, and so reaches whoever reads it.
  const asNamed = (chunks: Chunks): Chunks =>
    recode ? pipeline(Readable.from(chunks), recode(), () => {}) : chunks;
  return { path: to, write: (chunks) => streamToFile(to, asNamed(chunks), isPrivate) };
}

/** The shell has made the file after `>` with its usual permissions. */
function shutStdout(): void {
  try {
    fchmodSync(process.stdout.fd, OWNER_ONLY.file);
  } catch (error) {
    // It is another user's, or on a disk without permissions.
    if (!codeOf(error)) throw error;
  }
}

/** Names the files that an export has left alone, and the flag that would overwrite them. */
export function explainForeignFiles(error: unknown): never {
  if (!(error instanceof ForeignFilesError)) throw error;
  const { paths } = error;
  const more = paths.length - FILES_TO_NAME;
  const named = paths.slice(0, FILES_TO_NAME).join(', ') + (more > 0 ? ` and ${more} more` : '');
  throw new FatalError(
    `kept ${plural(paths.length, 'file')} that no export wrote, or that changed since: ${named}. The rest is exported; --force overwrites such files`,
  );
}

/** Where a path really leads, past symbolic links, whether or not its end exists yet. */
function realPath(given: string): string {
  const path = resolve(given);
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
