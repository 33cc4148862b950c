import { fstatSync } from 'node:fs';
import { recordRows } from '../../scrape/record-rows.js';
import type { ScrapedRecord } from '../../scrape/records.js';
import {
  BYTE_ORDER_MARK,
  fitted,
  MAX_CELL,
  spreadsheetRow,
  type Cell,
} from '../../text/format/csv.js';
import { count } from '../../text/format/figures.js';
import { jsonOf } from '../../text/format/printable.js';
import { warn } from './messages.js';

/** Whether standard output is the start of a file, as after `> out.csv`, and not a pipe or a screen. */
export function printsToNewFile(): boolean {
  const stats = fstatSync(process.stdout.fd);
  return stats.isFile() && stats.size === 0;
}

/** Gives a function that writes each row, and warns once of a cell that is too long for Excel. */
export function spreadsheetWriter(
  isFile: boolean,
  cuts = false,
): (cells: readonly Cell[]) => string {
  let start = isFile ? BYTE_ORDER_MARK : '';
  let hasWarned = false;
  return (cells) => {
    if (!hasWarned && cells.some((cell) => fitted(cell) !== cell)) {
      const most = `${count(MAX_CELL)} characters`;
      warn(
        cuts
          ? `cells are cut at ${most}, as Excel holds no more. Without --excel they are whole`
          : `a cell has over ${most}, which is more than Excel holds. It is written whole; "rxcrawl export --excel" cuts such cells`,
      );
      hasWarned = true;
    }
    const row = start + spreadsheetRow(cuts ? cells.map(fitted) : cells);
    start = '';
    return row;
  };
}

export function* spreadsheet(
  rows: Iterable<readonly Cell[]>,
  isFile: boolean,
  cuts = false,
): Iterable<string> {
  const write = spreadsheetWriter(isFile, cuts);
  for (const row of rows) yield write(row);
}

export type TableFormat = 'jsonl' | 'json' | 'csv';

/** @param names Called only for CSV, since finding the columns can take a pass over all the records. */
export const recordLines = (
  records: Iterable<ScrapedRecord>,
  names: () => readonly string[],
  format: TableFormat,
  isFile: boolean,
  cuts = false,
): Iterable<string> =>
  format === 'csv'
    ? spreadsheet(recordRows(records, names()), isFile, cuts)
    : jsonOf(records, format);
