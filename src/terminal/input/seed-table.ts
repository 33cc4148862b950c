import { parse } from 'csv-parse/sync';
import { UsageError, messageOf } from '../../errors.js';
import { seedOrFault } from './seed-url.js';
import { DELIMITERS, headLines, declaredDelimiter, cellsOf, CSV } from './table-head.js';

/** Where a spreadsheet export keeps its URLs. */
export interface Table {
  readonly delimiter: string;
  readonly column: number;
  /** The number of the first line below the titles and the header. */
  readonly firstLine: number;
}

/** Names of the URL column, the surest first. */
const HEADERS = [
  /^(?:urls?|uri)$/i,
  /^(?:address|links?|loc|href|web ?site|site|domain|page|seeds?)$/i,
  /(?:\b|_)(?:urls?|links?|website)(?:\b|_)/i,
];

const isSeed = (text: string): boolean => typeof seedOrFault(text) !== 'string';

/** Tells from a file's first lines whether it is a table, and not a list of one URL a line. */
export function findTable(text: string, name: string): Table | undefined {
  const lines = headLines(text);
  const declared = declaredDelimiter(lines);
  for (const delimiter of declared ? [declared] : DELIMITERS) {
    const rows = lines.map((line, index) => (declared && !index ? [] : cellsOf(line, delimiter)));
    const first = rows.findIndex((cells) => cells.some(isSeed));
    const row = rows[first];
    if (!row || row.length < 2 || lines.slice(0, first).some(isSeed)) continue;

    const columns = row.flatMap((cell, column) => (isSeed(cell) ? [column] : []));
    const named = namedColumn(rows.slice(0, first), columns);
    if (named) return { delimiter, ...named };

    // A URL may itself hold commas, so without a header it takes more evidence to call this a table.
    const above = rows.slice(0, first).filter((cells) => cells.some(Boolean));
    const isTable =
      declared !== undefined ||
      above.at(-1)?.length === row.length ||
      (/\.[ct]sv$/i.test(name) && rows.slice(first).every((cells) => cells.length !== 1)) ||
      !isSeed((lines[first] ?? '').replace(/\s#.*/, ''));
    if (!isTable || !row.some((cell, column) => column !== columns[0] && /^[^#]/.test(cell))) {
      continue;
    }
    const explicit = columns.filter((column) => /^https?:/i.test(row[column] ?? ''));
    const [column = 0, ...others] = explicit.length > 0 ? explicit : columns;
    if (others.length > 0) {
      throw new UsageError(
        `${name}, line ${first + 1}: several URLs on one line. Give each its own line, or head one column "url"`,
      );
    }
    // A mistyped URL above the first good one must be reported, and not passed over as a title.
    const mistyped = rows.findIndex((cells) => cells[column]?.includes('//'));
    return { delimiter, column, firstLine: (mistyped < 0 ? first : Math.min(first, mistyped)) + 1 };
  }
  return undefined;
}

/** Calls back with each filled cell of the URL column, and keeps none of the rows. */
export function eachCell(
  text: string,
  { delimiter, column, firstLine }: Table,
  name: string,
  onCell: (cell: string, line: number) => void,
): void {
  try {
    parse(text, {
      ...CSV,
      delimiter,
      from_line: firstLine,
      skip_empty_lines: true,
      on_record(cells: string[], { lines }) {
        const cell = cells[column]?.trim();
        if (cell) onCell(cell, lines);
        // A bare URL among rows whose URL is in a later column would otherwise be lost.
        else if (cells.length <= column && cells.some(isSeed)) onCell(cells.join(delimiter), lines);
        return null;
      },
    });
  } catch (error) {
    throw error instanceof UsageError ? error : new UsageError(`${name}: ${messageOf(error)}`);
  }
}

function namedColumn(
  rows: readonly string[][],
  columns: readonly number[],
): Omit<Table, 'delimiter'> | undefined {
  for (const header of HEADERS) {
    for (const [index, cells] of rows.entries()) {
      const named = cells.flatMap((cell, column) => (header.test(cell) ? [column] : []));
      // A column headed "Address" may hold streets, so any heading but "URL" needs a URL below it.
      const column = named.find((at) => header === HEADERS[0] || columns.includes(at));
      const isTitle = header !== HEADERS[0] && cells.filter(Boolean).length < 2;
      if (column !== undefined && cells.length > 1 && !isTitle) {
        return { column, firstLine: index + 2 };
      }
    }
  }
  return undefined;
}
