import { stringify } from 'csv-stringify/sync';
import { printable, cutEnd } from './printable.js';

export type Cell = string | number | boolean | null | undefined;

/**
 * One CSV record with its line end. Text that a spreadsheet would run as a formula gets a `'`. Some
 * spreadsheets also split at a semicolon or a tab, so a cell that has one is quoted.
 */
export const csvRow = (cells: readonly Cell[], isHarmless?: RegExp): string =>
  stringify([cells], {
    quoted_match: /[;\t]/,
    cast: {
      boolean: String,
      string: (text) => ({ value: printable(text), escape_formulas: !isHarmless?.test(text) }),
    },
  });

/** A signed number starts as a formula does, but must reach the spreadsheet as a number. */
const SIGNED_NUMBER = /^[+-]\d[\d.,]*%?$/;

/** Without this mark, Excel reads a UTF-8 file in the system's legacy encoding. */
export const BYTE_ORDER_MARK = '\ufeff';

/** Excel spills a longer cell into the rows below. Python's `csv` refuses one of four times this. */
export const MAX_CELL = 32_767;

/** A cell that a spreadsheet can hold, with room for the `'` before a formula. */
export const fitted = (cell: Cell): Cell =>
  typeof cell === 'string' ? cutEnd(cell, MAX_CELL - 1) : cell;

/** One record in which a signed number stays a number. */
export const spreadsheetRow = (cells: readonly Cell[]): string => csvRow(cells, SIGNED_NUMBER);

export function* csvRows(rows: Iterable<readonly Cell[]>): Iterable<string> {
  for (const row of rows) yield csvRow(row);
}
