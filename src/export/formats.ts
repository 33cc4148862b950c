import { isKept } from '../scrape/keep.js';
import {
  eachOnce,
  namesIn,
  recordRows,
  recordsOfCrawl,
  recordsOfPages,
  type ScrapedRecord,
} from '../scrape/records.js';
import type { Scraper } from '../scrape/select.js';
import { savedMarkup } from '../store/saved-pages.js';
import type { Cell } from '../text/format/csv.js';
import { jsonOf } from '../text/format/printable.js';
import type { ExportJob } from './destination.js';
import { exportCategories, exportFiles } from './files.js';
import { exportLlms } from './llms.js';
import { exportMarkdown } from './markdown.js';
import { exportMirror } from './mirror/mirror.js';
import { chunkLines, exportedPages, pageObjects, pageRows } from './pages.js';
import { exportSitemap } from './sitemap.js';
import { exportWarc } from './warc.js';

interface Format {
  /** How it uses library.db, if it does: `stream` cannot take its output back, should the file prove damaged. */
  readonly library?: 'query' | 'stream';
  readonly isFolder?: boolean;
  /** It comes gzipped. */
  readonly isPacked?: boolean;
  /** For the closing message, it may resolve to a count of pages or to the whole line. */
  readonly write: (job: ExportJob) => Promise<string | number | void>;
}

export const TABLE_FORMATS = ['jsonl', 'json', 'csv'] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

const pagesAs = (format: TableFormat): Format => ({
  library: 'stream',
  write(job) {
    const pages = exportedPages(job.db, job.since);
    return job.write(
      format === 'csv' ? csvOf(job, pageRows(pages)) : jsonOf(pageObjects(pages), format),
    );
  },
});

const FORMATS = {
  jsonl: pagesAs('jsonl'),
  json: pagesAs('json'),
  csv: pagesAs('csv'),
  markdown: { library: 'stream', isFolder: true, write: exportMarkdown },
  chunks: { library: 'stream', write: (job) => job.write(chunkLines(job)) },
  llms: { library: 'stream', isFolder: true, write: exportLlms },
  files: { isFolder: true, write: exportFiles },
  categories: { library: 'query', isFolder: true, write: exportCategories },
  sitemap: { write: exportSitemap },
  mirror: { isFolder: true, write: exportMirror },
  warc: { isPacked: true, write: exportWarc },
} satisfies Record<string, Format>;

export type ExportFormat = keyof typeof FORMATS;
export const EXPORTS: Record<ExportFormat, Format> = FORMATS;

/** The records that the crawl stored, or those that a scraper or a pipeline makes of its saved pages. */
export const recordsAs = (
  format: TableFormat,
  scraper: Scraper | undefined,
  made?: readonly ScrapedRecord[],
): Format => ({
  write(job) {
    const { db, saved, keep, warn } = job;
    const records = (): Iterable<ScrapedRecord> =>
      scraper
        ? eachOnce(recordsOfPages(saved, kept(savedMarkup(db), keep), scraper, warn))
        : kept(made ?? recordsOfCrawl(db), keep);
    const [first] = scraper ? savedMarkup(db) : records();
    if (!first) {
      warn(
        scraper || made
          ? `${saved.dir} holds no saved page ${made ? 'that gives a record' : 'to select from'}`
          : `${saved.dir} holds no records. Crawl with --select, or give it here to use the saved pages`,
      );
    }
    const all = records();
    if (format !== 'csv') return job.write(jsonOf(all, format));
    return job.write(csvOf(job, recordRows(all, scraper?.names ?? namesIn(records()))));
  },
});

function* csvOf({ csvRow }: ExportJob, rows: Iterable<readonly Cell[]>): Iterable<string> {
  for (const row of rows) yield csvRow(row);
}

function* kept<Item extends { readonly url: string }>(
  items: Iterable<Item>,
  keep: readonly RegExp[],
): Iterable<Item> {
  for (const item of items) if (isKept(keep, { url: item.url })) yield item;
}
