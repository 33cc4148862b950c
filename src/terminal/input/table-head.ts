import { parse } from 'csv-parse/sync';

// Reads the first lines of a spreadsheet export, whose delimiter and header row are not known yet.

/** How far down and across a table's header is looked for. */
const HEAD_LINES = 100;
const HEAD_WIDTH = 8192;

export const DELIMITERS = ['\t', ',', ';', '|'];

export const CSV = {
  relax_column_count: true,
  relax_quotes: true,
  comment_no_infix: true,
  comment: '#',
};

export const headLines = (text: string): string[] =>
  text.split('\n', HEAD_LINES).map((line) => line.slice(0, HEAD_WIDTH));

/** The delimiter that a first line such as `sep=;` declares, as Excel reads it. */
export const declaredDelimiter = (lines: readonly string[]): string | undefined =>
  /^"?sep=(.)"?\s*$/i.exec(lines[0] ?? '')?.[1];

/** The trimmed cells of one line, for finding a header. */
export function cellsOf(line: string, delimiter: string): string[] {
  if (line.trimStart().startsWith('#')) return [];
  // A quoted cell that goes on in the next line is closed here.
  for (const text of [line, `${line}"`]) {
    try {
      return (parse(text, { ...CSV, delimiter })[0] ?? []).map((cell) => cell.trim());
    } catch {
      continue;
    }
  }
  return [];
}
