import { interruptible } from '../../interruption.js';
import { recordCells, recordHeadings, recordRows, recordsOfCrawl } from '../../scrape/records.js';
import { streamFolder } from '../../store/folder.js';
import { BYTE_ORDER_MARK, spreadsheetRow } from '../../text/format/csv.js';
import { plural } from '../../text/format/figures.js';
import { markup } from '../../text/format/markup.js';
import { cutEnd } from '../../text/format/printable.js';
import { crawlVersion } from '../catalog/catalog.js';
import { pagerAt, ROWS_A_PAGE } from './paging.js';
import { note, table, urlLink } from './parts.js';
import { numberIn, type Answer, type Sources, type View } from './view.js';

/** The table cuts a cell at this many characters. The download has more of it. */
const MAX_CELL_LENGTH = 500;

export async function recordsView(sources: Sources, url: URL): Promise<View> {
  const { catalog, recordTable, remedies } = sources;
  const from = numberIn(url.searchParams, 'after');
  const { names, total } = await recordTable.shapeAt(crawlVersion(catalog));
  const shown = await recordTable.slice(from, from + ROWS_A_PAGE);
  const rows = shown.map((record) => {
    const cells = recordCells(record, names)
      .slice(1)
      .map((cell) => markup`<td>${cutEnd(String(cell), MAX_CELL_LENGTH)}</td>`);
    return markup`<tr><td>${urlLink(sources, record.url)}</td>${cells}</tr>`;
  });
  const head = recordHeadings(names).map((name) => markup`<th>${name}</th>`);
  const content =
    total === 0
      ? note(`This crawl has no records. ${remedies.records}.`)
      : markup`<p class="note spread">${plural(total, 'record')}. <a class="button" href="/records.csv" download>Download CSV</a></p>
        ${table(head, rows, 'records')}${pagerAt(url, from, ROWS_A_PAGE, total)}`;
  return { title: 'Records', body: markup`<h1>Records</h1>${content}` };
}

/** The records, as `export --records --format csv` writes them to a file. */
export async function recordsCsv({ dir, catalog, recordTable }: Sources): Promise<Answer> {
  const { names } = await recordTable.shapeAt(crawlVersion(catalog));
  // A connection of its own, as a slow download would keep the others from seeing the crawl move on.
  const lines = streamFolder(dir, function* (db) {
    yield BYTE_ORDER_MARK;
    for (const row of recordRows(recordsOfCrawl(db), names)) yield spreadsheetRow(row);
  });
  const headers = { 'content-disposition': 'attachment; filename="records.csv"' };
  return { type: 'text/csv; charset=utf-8', body: interruptible(lines), headers };
}
