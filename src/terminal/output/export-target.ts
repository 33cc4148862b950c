import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { UsageError } from '../../errors.js';
import type { ExportFormat } from './exports.js';
import { warn } from './messages.js';

/** The names that a crawl folder uses for itself. */
const OWN_FILES = /^(pages|\.partial|\.lock|selectors\.json|(crawl|library|browse)\.db.*)$/;

/** What a file's ending leads its reader to expect. */
const ENDINGS: readonly (readonly [RegExp, readonly ExportFormat[]])[] = [
  [/\.csv$/i, ['csv']],
  [/\.jsonl$/i, ['jsonl', 'chunks']],
  [/\.xml$/i, ['sitemap']],
  [/\.warc(\.gz)?$/i, ['warc']],
];

/** Refuses a `--to` that would overwrite the crawl, and warns of a name that belies its contents. */
export function checkDestination(dir: string, to: string, format: ExportFormat): void {
  const [top = ''] = relative(realPath(dir), realPath(to)).split(sep);
  if (top === '' || OWN_FILES.test(top)) {
    throw new UsageError(`--to: ${to} is part of the crawl itself; name another place`);
  }
  const expected = ENDINGS.find(([ending]) => ending.test(to))?.[1] ?? [];
  if (expected.length > 0 && !expected.includes(format)) {
    warn(
      `${to} will hold ${format}, whatever its name. For ${expected[0]}, add --format ${expected[0]}`,
    );
  } else if (format === 'warc' && !/\.gz$/i.test(to)) {
    warn(`${to} will be packed with gzip. Name it ${to}.gz, so that readers know`);
  } else if (format !== 'warc' && /\.gz$/i.test(to)) {
    warn(`${to} will not be packed. Leave out --to, and pipe the output through gzip`);
  }
}

/** Where a path really leads, past symbolic links, whether or not its end exists yet. */
function realPath(given: string): string {
  const path = resolve(given);
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
