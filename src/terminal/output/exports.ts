import { UsageError } from '../../errors.js';
import type { FolderOptions } from '../../export/export-folder.js';
import type { MarkdownPage } from '../../export/markdown-pages.js';
import { exportedPages, type ExportedPage } from '../../export/pages.js';
import { isKept } from '../../scrape/keep.js';
import {
  namesIn,
  recordsOfCrawl,
  recordsOfPages,
  withRepeatsNamed,
  type ScrapedRecord,
} from '../../scrape/records.js';
import type { Scraper } from '../../scrape/select.js';
import type { Database } from '../../store/database.js';
import { withFolder } from '../../store/folder.js';
import { savedMarkup, savedPagesOf, type SavedPages } from '../../store/saved-pages.js';
import { plural } from '../../text/format/figures.js';
import { jsonOf } from '../../text/format/printable.js';
import { withLibrary } from '../analysis.js';
import { storedFlags } from '../flags/stored-flags.js';
import { pattern } from '../flags/values.js';
import { destinationOf } from './export-target.js';
import { warn } from './messages.js';
import { printsToNewFile, recordLines, spreadsheet, type TableFormat } from './spreadsheet.js';

/** An export as the user asked for it. */
export interface ExportRequest extends FolderOptions {
  readonly dir: string;
  readonly to: string | undefined;
  readonly since: number | undefined;
  readonly 'chunk-size': number;
  readonly keep: readonly RegExp[];
  readonly excel: boolean;
}

/** Writes one format. For the closing message, it may resolve to a count of pages or to the whole line. */
type Export = (request: ExportRequest) => Promise<string | number | void>;

const pagesAs =
  (format: TableFormat): Export =>
  async (request) => {
    const { dir, to, since, excel } = request;
    const { pageObjects, pageRows } = await import('../../export/page-fields.js');
    const linesOf = (pages: Iterable<ExportedPage>): Iterable<string> => {
      if (format !== 'csv') return jsonOf(pageObjects(pages), format);
      return spreadsheet(pageRows(pages), excel || to !== undefined, excel);
    };
    return withLibrary(
      dir,
      (db) => destinationOf(request).write(linesOf(exportedPages(db, since))),
      'stream',
    );
  };

async function withMarkdown<T>(
  { dir, since }: ExportRequest,
  use: (pages: AsyncIterable<MarkdownPage>, saved: SavedPages, db: Database) => Promise<T>,
): Promise<T> {
  const { markdownPages } = await import('../../export/markdown-pages.js');
  const run = (db: Database): Promise<T> => {
    const saved = savedPagesOf(dir, db, 'crawl');
    return use(markdownPages(db, exportedPages(db, since), warn), saved, db);
  };
  return withLibrary(dir, run, 'stream');
}

/** Each format's code is loaded when it is asked for. */
export const EXPORTS = {
  jsonl: pagesAs('jsonl'),
  json: pagesAs('json'),
  csv: pagesAs('csv'),
  async markdown(request) {
    const folder = folderOf(request.to);
    const { exportMarkdown } = await import('../../export/markdown.js');
    return withMarkdown(request, (pages, saved, db) =>
      exportMarkdown(saved, db, pages, folder, request),
    );
  },
  async chunks(request) {
    const { chunkLines } = await import('../../export/markdown-pages.js');
    return withMarkdown(request, (pages) =>
      destinationOf(request).write(chunkLines(pages, request['chunk-size'])),
    );
  },
  async llms(request) {
    const folder = folderOf(request.to);
    const { exportLlms } = await import('../../export/llms.js');
    return withMarkdown(request, (pages) => exportLlms(pages, folder, request, warn));
  },
  async files(request) {
    const { dir, to, keep } = request;
    const folder = folderOf(to);
    const { exportFiles } = await import('../../export/files.js');
    const isWanted = (url: string, name: string): boolean => isKept(keep, { url, name });
    const count = await withFolder(dir, (db) =>
      exportFiles(savedPagesOf(dir, db, 'main'), db, folder, request, isWanted, warn),
    );
    return `Wrote ${plural(count, 'file')} to ${folder}`;
  },
  async categories(request) {
    const { dir, to } = request;
    const folder = folderOf(to);
    const { exportCategories } = await import('../../export/categories.js');
    return withLibrary(dir, (db) =>
      exportCategories(savedPagesOf(dir, db, 'crawl'), db, folder, request, warn),
    );
  },
  async sitemap(request) {
    const { dir } = request;
    const { exportSitemap } = await import('../../export/sitemap.js');
    return withFolder(dir, (db) =>
      exportSitemap(savedPagesOf(dir, db, 'main'), db, destinationOf(request), request, warn),
    );
  },
  async mirror(request) {
    const { dir, to } = request;
    const folder = folderOf(to);
    const { exportMirror } = await import('../../export/mirror/mirror.js');
    const stripParam = await storedStripParam(dir);
    if (!storedFlags(dir).assets)
      warn('this crawl has no images, styles or scripts. To get them, crawl again with --assets');
    return withFolder(dir, (db) =>
      exportMirror(savedPagesOf(dir, db, 'main'), db, folder, request, stripParam, warn),
    );
  },
  async warc(request) {
    const { dir, to } = request;
    if (to === undefined && process.stdout.isTTY) {
      throw new UsageError('a WARC file is binary: name it with --to, or redirect the output');
    }
    const { exportWarc } = await import('../../export/warc.js');
    return withFolder(dir, (db) =>
      exportWarc(savedPagesOf(dir, db, 'main'), db, destinationOf(request, true), warn),
    );
  },
} satisfies Record<string, Export>;

export type ExportFormat = keyof typeof EXPORTS;

/** The records that the crawl stored, or with a scraper, those of its saved pages. */
export async function exportRecords(
  request: ExportRequest,
  format: TableFormat,
  scraper: Scraper | undefined,
): Promise<void> {
  const { dir, to, keep, excel } = request;
  await withFolder(dir, (db) => {
    const records = (): Iterable<ScrapedRecord> =>
      scraper
        ? recordsOfPages(savedPagesOf(dir, db, 'main'), kept(savedMarkup(db), keep), scraper, warn)
        : kept(recordsOfCrawl(db), keep);
    const [first] = scraper ? savedMarkup(db) : records();
    if (!first) {
      warn(
        scraper
          ? `${dir} holds no saved page to select from`
          : `${dir} holds no records. Crawl with --select, or give it here to use the saved pages`,
      );
    }
    const names = (): readonly string[] => scraper?.names ?? namesIn(records());
    const isFile = excel || to !== undefined || printsToNewFile();
    return destinationOf(request).write(
      recordLines(withRepeatsNamed(records(), warn), names, format, isFile, excel),
    );
  });
  scraper?.unmatched.forEach(warn);
}

function* kept<Item extends { readonly url: string }>(
  items: Iterable<Item>,
  keep: readonly RegExp[],
): Iterable<Item> {
  for (const item of items) if (isKept(keep, { url: item.url })) yield item;
}

function folderOf(to: string | undefined): string {
  if (to === undefined) throw new UsageError('this format is a folder: name it with --to');
  return to;
}

async function storedStripParam(dir: string): Promise<RegExp | undefined> {
  const { settingsOf } = await import('../../pipeline/settings.js');
  return settingsOf({ stripParams: storedFlags(dir)['strip-param']?.map(pattern) }).stripParam;
}
