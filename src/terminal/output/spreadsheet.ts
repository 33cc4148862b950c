import { existsSync, statSync } from 'node:fs';
import { STDOUT } from '../../export/destination.js';
import {
  BYTE_ORDER_MARK,
  fitted,
  MAX_CELL,
  spreadsheetRow,
  type Cell,
} from '../../text/format/csv.js';
import { count } from '../../text/format/figures.js';
import type { Terminal } from '../terminal.js';

/**
 * Gives a function that writes each row of a CSV, and warns once of a cell that is too long for Excel.
 * A file starts with a byte order mark, and a pipe does not.
 */
export function spreadsheetWriter(
  { printsToNewFile, warn }: Terminal,
  { to = STDOUT, excel: cuts = false } = {},
): (cells: readonly Cell[]) => string {
  const isFile = to === STDOUT ? printsToNewFile : !existsSync(to) || statSync(to).isFile();
  let start = isFile || cuts ? BYTE_ORDER_MARK : '';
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
