import { stringify } from 'csv-stringify/sync';
import { printable } from './printable.js';

export type Cell = string | number | null | undefined;

/** One CSV record with its line end. Text that a spreadsheet would run as a formula gets a `'`. */
export const csvRow = (cells: readonly Cell[]): string =>
  stringify([cells], { escape_formulas: true, cast: { string: printable } });
