import { recordCells, recordHeadings } from '../../scrape/record-rows.js';
import { plural } from '../../text/format/figures.js';
import { markup } from '../../text/format/markup.js';
import { cutEnd } from '../../text/format/printable.js';
import { crawlVersion } from '../catalog/catalog.js';
import { idOfUrl } from '../catalog/details.js';
import { pagerAt, ROWS_A_PAGE } from './paging.js';
import { note, pageLink, table } from './parts.js';
import { numberIn, type Sources, type View } from './view.js';

/** The table cuts a cell at this many characters. The download has more of it. */
const MAX_CELL_LENGTH = 500;

export async function recordsView(sources: Sources, url: URL): Promise<View> {
  const { catalog, recordTable, remedies } = sources;
  const from = numberIn(url.searchParams, 'after');
  const { names, total } = await recordTable.shapeAt(crawlVersion(catalog));
  const shown = await recordTable.slice(from, from + ROWS_A_PAGE);
  const rows = shown.map((record) => {
    const id = idOfUrl(catalog, record.url);
    const cells = recordCells(record, names)
      .slice(1)
      .map((cell) => markup`<td>${cutEnd(cell, MAX_CELL_LENGTH)}</td>`);
    return markup`<tr><td>${id ? pageLink({ id, url: record.url }) : record.url}</td>${cells}</tr>`;
  });
  const head = recordHeadings(names).map((name) => markup`<th>${name}</th>`);
  const content =
    total === 0
      ? note(`This crawl has no records. ${remedies.records}.`)
      : markup`<p class="note spread">${plural(total, 'record')}. <a class="button" href="/records.csv" download>Download CSV</a></p>
        ${table(head, rows, 'records')}${pagerAt(url, from, ROWS_A_PAGE, total)}`;
  return { title: 'Records', body: markup`<h1>Records</h1>${content}` };
}
