import { parse } from 'csv-parse/sync';
import { messageOf, UsageError } from '../../errors.js';

/** How far down and across a table's header is looked for. */
const HEAD_LINES = 100;
const HEAD_WIDTH = 8192;
const DELIMITERS = ['\t', ',', ';', '|'];
const LENIENT = { relax_column_count: true, relax_quotes: true };
export const COMMENTS = { comment: '#', comment_no_infix: true };

/** The first lines of a spreadsheet export, split by one delimiter. */
export interface Head {
  readonly delimiter: string;
  /** A first line such as `sep=;` names the delimiter, as Excel reads it. */
  readonly isDeclared: boolean;
  readonly lines: readonly string[];
  readonly rows: readonly string[][];
}

export interface Table<Columns> {
  readonly delimiter: string;
  /** The number of lines above the data: titles and the header. */
  readonly skipped: number;
  readonly columns: Columns;
}

/** One head for each delimiter that the text may have. */
export function headsOf(text: string): Head[] {
  const lines = text.split('\n', HEAD_LINES).map((line) => line.slice(0, HEAD_WIDTH));
  const declared = /^"?sep=(.)"?\s*$/i.exec(lines[0] ?? '')?.[1];
  return (declared ? [declared] : DELIMITERS).map((delimiter) => {
    const rows = lines.map((line, at) => (declared && at === 0 ? [] : cellsOf(line, delimiter)));
    return { delimiter, isDeclared: !!declared, lines, rows };
  });
}

/** The header is the topmost row in which `columnsOf` finds the columns that it wants. */
export function findHeader<Columns>(
  heads: readonly Head[],
  columnsOf: (cells: string[], at: number, head: Head) => Columns | undefined,
): Table<Columns> | undefined {
  for (let at = 0; at < HEAD_LINES; at++) {
    for (const head of heads) {
      const columns = columnsOf(head.rows[at] ?? [], at, head);
      if (columns !== undefined) return { delimiter: head.delimiter, skipped: at + 1, columns };
    }
  }
  return undefined;
}

/** Calls back with each filled row below the header, and keeps none. */
export function eachRow(
  text: string,
  { delimiter, skipped }: Table<unknown>,
  name: string,
  onRow: (cells: string[], line: number) => void,
  options?: typeof COMMENTS,
): void {
  // The lines above are cut off, not skipped, since a stray quote there would upset the parser.
  const start = text.split('\n', skipped).reduce((sum, line) => sum + line.length + 1, 0);
  let last = skipped;
  try {
    parse(text.slice(start), {
      ...LENIENT,
      ...options,
      delimiter,
      ltrim: delimiter !== '\t',
      skip_records_with_empty_values: true,
      on_record(cells: string[], { lines }) {
        last = skipped + lines;
        onRow(cells, last);
        return null;
      },
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const cause = messageOf(error).replace(/ at line \d+/, '');
    throw new UsageError(`${name}, line ${last + 1}, or below: ${cause}`);
  }
}

function cellsOf(line: string, delimiter: string): string[] {
  if (line.trimStart().startsWith('#')) return [];
  // A quoted cell that goes on in the next line is closed here.
  for (const text of [line, `${line}"`]) {
    try {
      const [cells = []] = parse(text, { ...LENIENT, delimiter });
      return cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
    } catch {
      continue;
    }
  }
  return [];
}
