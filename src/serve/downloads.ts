import { createReadStream } from 'node:fs';
import { interruptible } from '../interruption.js';
import { recordRows } from '../scrape/record-rows.js';
import { recordsOfCrawl } from '../scrape/records.js';
import { openForReading } from '../store/folder.js';
import { isWhole, pathOf } from '../store/saved-pages.js';
import { BYTE_ORDER_MARK, spreadsheetRow } from '../text/format/csv.js';
import { crawlVersion } from './catalog/catalog.js';
import { detailsById } from './catalog/details.js';
import { numberIn, type Sources } from './views/view.js';

/** What is sent for a request. */
export interface Answer {
  readonly status?: number;
  readonly type: string;
  readonly body: string | AsyncIterable<Buffer | string>;
  readonly headers?: Readonly<Record<string, string>>;
}

/** The records, as `export --records --format csv` writes them to a file. */
export async function recordsCsv({ dir, catalog, recordTable }: Sources): Promise<Answer> {
  const { names } = await recordTable.shapeAt(crawlVersion(catalog));
  function* lines(): Iterable<string> {
    // A connection of its own, as a slow download would keep the others from seeing the crawl move on.
    const db = openForReading(dir);
    try {
      yield BYTE_ORDER_MARK;
      for (const row of recordRows(recordsOfCrawl(db), names)) yield spreadsheetRow(row);
    } finally {
      db.close();
    }
  }
  const headers = { 'content-disposition': 'attachment; filename="records.csv"' };
  return { type: 'text/csv; charset=utf-8', body: interruptible(lines()), headers };
}

/** A saved image, for the reader. An SVG that is opened by itself may run and load nothing. */
export function savedImage(sources: Sources, url: URL): Answer | undefined {
  const page = detailsById(sources.catalog, numberIn(url.searchParams, 'id'));
  if (page?.kind !== 'ok' || !page.file || !/^image\/[\w.+-]+$/.test(page.type)) return undefined;
  if (!isWhole(sources, { file: page.file, bytes: page.bytes })) return undefined;
  const headers = {
    'content-security-policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
  };
  return { type: page.type, body: createReadStream(pathOf(sources, page.file)), headers };
}
