import { existsSync, fchmodSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { codeOf, UsageError } from '../../errors.js';
import { STDOUT, streamToFile, type Chunks, type ExportJob } from '../../export/destination.js';
import { OWN_FILES } from '../../store/folder.js';
import { OWNER_ONLY } from '../../store/owner-only.js';
import type { Terminal } from '../terminal.js';

/** What a file's ending leads its reader to expect, with the likeliest format first. */
const ENDINGS = [
  [/\.csv(\.gz)?$/i, ['csv']],
  [/\.json(\.gz)?$/i, ['json']],
  [/\.jsonl(\.gz)?$/i, ['jsonl', 'chunks']],
  [/\.xml(\.gz)?$/i, ['sitemap']],
  [/\.warc(\.gz)?$/i, ['warc']],
] as const;

export const formatsFor = (to: string): readonly (typeof ENDINGS)[number][1][number][] =>
  ENDINGS.find(([ending]) => ending.test(to))?.[1] ?? [];

/** Refuses a `--to` that would overwrite the crawl, and warns of a name that belies its contents. */
export function checkDestination(
  dir: string,
  to: string,
  format: string,
  { warn }: Terminal,
): void {
  const [top = ''] = relative(realPath(dir), realPath(to)).split(sep);
  if (top === '' || OWN_FILES.test(top)) {
    throw new UsageError(`--to: ${to} is part of the crawl itself; name another place`);
  }
  const expected: readonly string[] = formatsFor(to);
  if (expected.length > 0 && !expected.includes(format))
    warn(`${to} will hold ${format}, whatever its name`);
}

/**
 * Writes to the file that `--to` names, packed or not as its name says, or else to standard output.
 *
 * @param isPacked The format comes gzipped.
 */
export function writerTo(
  to: string,
  { isPrivate, isPacked = false }: { readonly isPrivate: boolean; readonly isPacked?: boolean },
  terminal: Terminal,
): ExportJob['write'] {
  if (to === STDOUT) {
    if (isPrivate && terminal.printsToNewFile) shut(terminal.io.stdout.fd!);
    return (chunks) => terminal.print(chunks);
  }
  const recode = isPacked ? /\.warc$/i.test(to) && createGunzip : /\.gz$/i.test(to) && createGzip;
  // An error on the way destroys the stream, and so reaches whoever reads it.
  const asNamed = (chunks: Chunks): Chunks =>
    recode ? pipeline(Readable.from(chunks), recode(), () => {}) : chunks;
  return (chunks) => streamToFile(to, asNamed(chunks), isPrivate);
}

/** The shell has made the file after `>` with its usual permissions. */
function shut(fd: number): void {
  try {
    fchmodSync(fd, OWNER_ONLY.file);
  } catch (error) {
    // It is another user's, or on a disk without permissions.
    if (!codeOf(error)) throw error;
  }
}

/** Where a path really leads, past symbolic links, whether or not its end exists yet. */
function realPath(given: string): string {
  const path = resolve(given);
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
