import { messageOf, UsageError } from '../../errors.js';
import { eachRow, findHeader, headsOf } from './table.js';
import { unfenced } from './user-file.js';

/** An example as its file has it. A field that it lacks is empty. */
export interface Row {
  /** Where it is written, for messages. */
  readonly place: string;
  readonly label: string;
  readonly title?: string;
  readonly text: string;
  readonly url?: string;
}

/** What each field may be called, the surest name first. */
const NAMES = {
  label: ['label', 'category', 'class'],
  title: ['title'],
  text: ['text', 'content', 'body'],
  url: ['url'],
};
type Columns = Record<keyof typeof NAMES, number>;

/** The rows of a JSON Lines file, a JSON array or a spreadsheet export. */
export function rowsOf(content: string, name: string): Row[] {
  const text = unfenced(content);
  if (text.trim() === '') return [];
  if (/^\s*\[\s*[{\]]/.test(text)) {
    const items = parseJson(text, name) as unknown[];
    return items.map((item, index) => jsonRow(item, `${name}, item ${index + 1}`));
  }
  if (!/^\s*\{/.test(text) && !/\.(jsonl|ndjson)(\.gz)?$/i.test(name)) return tableRows(text, name);
  return text.split('\n').flatMap((line, index) => {
    const place = `${name}, line ${index + 1}`;
    return /^\s*($|#|\/\/)/.test(line) ? [] : [jsonRow(parseJson(line.trim(), place), place)];
  });
}

function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${place}: not valid JSON (${messageOf(error)})`);
  }
}

function jsonRow(item: unknown, place: string): Row {
  const fields = Object.entries(Object(item) as Record<string, unknown>);
  const columns = columnsOf(fields.map(([key]) => key));
  if (!columns) throw new UsageError(`${place}: an example needs "label", and "text" or "url"`);
  return rowOf(place, columns, (column) => {
    const [key, value] = fields[column] ?? [];
    if (typeof value !== 'object' || value === null) return String((value as string | null) ?? '');
    throw new UsageError(`${place}: "${key}" must be one string, not a list or an object`);
  });
}

function tableRows(text: string, name: string): Row[] {
  const heads = headsOf(text);
  const table = findHeader(heads, columnsOf);
  if (!table) {
    throw new UsageError(
      `${name} is neither JSON Lines nor CSV with a header row that names "label", and "text" or "url"`,
    );
  }
  const { delimiter, skipped, columns } = table;
  const header = heads.find((head) => head.delimiter === delimiter)!.rows[skipped - 1]!;
  const rows: Row[] = [];
  eachRow(text, table, name, (cells, line) => {
    const place = `${name}, line ${line}`;
    // Files that were concatenated repeat the header.
    if (header.every((title, column) => title === (cells[column]?.trim() ?? ''))) return;
    if (cells.slice(header.length).some((cell) => cell.trim() !== '')) {
      throw new UsageError(
        `${place}: more cells than the header has. Put quotes around a text that holds ${JSON.stringify(delimiter)}`,
      );
    }
    rows.push(rowOf(place, columns, (column) => cells[column] ?? ''));
  });
  return rows;
}

function columnsOf(header: readonly string[]): Columns | undefined {
  const titles = header.map((title) => title.trim().toLowerCase());
  const find = (field: keyof Columns): number =>
    NAMES[field].map((name) => titles.indexOf(name)).find((column) => column >= 0) ?? -1;
  const columns = {
    label: find('label'),
    title: find('title'),
    text: find('text'),
    url: find('url'),
  };
  return columns.label >= 0 && (columns.text >= 0 || columns.url >= 0) ? columns : undefined;
}

function rowOf(place: string, columns: Columns, cellAt: (column: number) => string): Row {
  const cell = (field: keyof Columns): string => cellAt(columns[field]).trim();
  return {
    place,
    label: cell('label'),
    title: cell('title'),
    text: cell('text'),
    url: cell('url'),
  };
}
