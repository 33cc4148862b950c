import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { UsageError } from '../errors.js';
import { streamToFile, type Destination } from '../export/destination.js';
import { exportedPages } from '../export/pages.js';
import { withFolder } from '../store/folder.js';
import { savedPagesOf } from '../store/saved-pages.js';
import { withLibrary } from '../terminal/analysis.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { choice, DIR_FLAG, optional, valuesOf } from '../terminal/flags/flags.js';
import { pattern, text } from '../terminal/flags/values.js';
import { warn } from '../terminal/output/messages.js';
import { print } from '../terminal/output/stdout.js';
import { plural } from '../text/format/figures.js';
import { oneLine } from '../text/format/printable.js';

const FLAGS = {
  dir: DIR_FLAG,
  format: choice('Format', ['jsonl', 'csv', 'markdown', 'categories', 'sitemap', 'mirror', 'warc']),
  to: optional('The file or folder to write; a one-file format goes to stdout without it', text),
};

type Format = ReturnType<(typeof FLAGS)['format']['read']>;

/** Each resolves to the number of pages that it wrote, if it counts them. */
const EXPORTS: Record<Format, (dir: string, to: string | undefined) => Promise<number | void>> = {
  async jsonl(dir, to) {
    const { jsonLines } = await import('../export/records.js');
    return withLibrary(dir, (db) => destination(to).write(jsonLines(exportedPages(db))), 'stream');
  },
  async csv(dir, to) {
    const { csvLines } = await import('../export/records.js');
    return withLibrary(dir, (db) => destination(to).write(csvLines(exportedPages(db))), 'stream');
  },
  async markdown(dir, to) {
    const folder = folderOf(to);
    const { exportMarkdown } = await import('../export/markdown.js');
    return withLibrary(dir, (db) =>
      exportMarkdown(savedPagesOf(dir, db, 'crawl'), exportedPages(db), folder),
    );
  },
  async categories(dir, to) {
    const folder = folderOf(to);
    const { exportCategories } = await import('../export/categories.js');
    return withLibrary(dir, (db) => exportCategories(savedPagesOf(dir, db, 'crawl'), db, folder));
  },
  async sitemap(dir, to) {
    const { exportSitemap } = await import('../export/sitemap.js');
    return withFolder(dir, (db) =>
      exportSitemap(savedPagesOf(dir, db, 'main'), db, destination(to), warn),
    );
  },
  async mirror(dir, to) {
    const folder = folderOf(to);
    const { exportMirror } = await import('../export/mirror/mirror.js');
    const stripParam = await storedStripParam(dir);
    return withFolder(dir, (db) =>
      exportMirror(savedPagesOf(dir, db, 'main'), db, folder, stripParam, warn),
    );
  },
  async warc(dir, to) {
    if (to === undefined && process.stdout.isTTY) {
      throw new UsageError('a WARC file is binary: name it with --to, or redirect the output');
    }
    const { exportWarc } = await import('../export/warc.js');
    return withFolder(dir, (db) =>
      exportWarc(savedPagesOf(dir, db, 'main'), db, destination(to), warn),
    );
  },
};

export const command: Command = {
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['> pages.jsonl', "Each page's main text and facts"],
    ['--format markdown --to notes', 'A Markdown file a page'],
    ['--format sitemap --to sitemap.xml', 'A sitemap'],
    ['--format mirror --to site', 'A copy that browses from disk'],
    ['--format warc --to site.warc.gz', 'A web archive'],
  ],

  async run(given) {
    refuseWords(given);
    const { dir, format, to: named } = valuesOf(FLAGS, given.texts);
    const to = named === '-' ? undefined : named;
    const [top = ''] = to === undefined ? ['..'] : relative(realPath(dir), realPath(to)).split(sep);
    if (/^(|pages|\.partial|\.lock|(crawl|library|browse)\.db.*)$/.test(top)) {
      throw new UsageError(`--to: ${to} is part of the crawl itself; name another place`);
    }
    const count = await EXPORTS[format](dir, to);
    if (to === undefined) return;
    process.stderr.write(
      `Wrote ${typeof count === 'number' ? `${plural(count, 'page')} to ` : ''}${oneLine(to)}\n`,
    );
  },
};

const destination = (path: string | undefined): Destination => ({
  path,
  write: (chunks) => (path === undefined ? print(chunks) : streamToFile(path, chunks)),
});

function folderOf(to: string | undefined): string {
  if (to === undefined) throw new UsageError('this format is a folder: name it with --to');
  return to;
}

/** Where a path really leads, past symbolic links, whether or not its end exists yet. */
function realPath(given: string): string {
  const path = resolve(given);
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

async function storedStripParam(dir: string): Promise<RegExp | undefined> {
  const { storedFlags } = await import('../terminal/flags/stored-flags.js');
  const { settingsOf } = await import('../pipeline/settings.js');
  return settingsOf({ stripParams: storedFlags(dir)['strip-param']?.map(pattern) }).stripParam;
}
