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

/** Gives a function that writes each row as Excel can open it, and warns once if that cuts a cell. */
export function spreadsheetWriter(isFile: boolean): (cells: readonly Cell[]) => string {
  let start = isFile ? BYTE_ORDER_MARK : '';
  let hasWarned = false;
  return (cells) => {
    if (!hasWarned && cells.some((cell) => fitted(cell) !== cell)) {
      warn(
        `cells are cut at ${count(MAX_CELL)} characters, as Excel holds no more. --format jsonl has them whole`,
      );
      hasWarned = true;
    }
    const row = start + spreadsheetRow(cells);
    start = '';
    return row;
  };
}

export function* spreadsheet(rows: Iterable<readonly Cell[]>, isFile: boolean): Iterable<string> {
  const write = spreadsheetWriter(isFile);
  for (const row of rows) yield write(row);
}

export type TableFormat = 'jsonl' | 'json' | 'csv';

/** @param names Called only for CSV, since finding the columns can take a pass over all the records. */
export const recordLines = (
  records: Iterable<ScrapedRecord>,
  names: () => readonly string[],
  format: TableFormat,
  isFile: boolean,
): Iterable<string> =>
  format === 'csv' ? spreadsheet(recordRows(records, names()), isFile) : jsonOf(records, format);
