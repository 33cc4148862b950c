import { UsageError } from '../../errors.js';
import { seedOrFault } from './seed-url.js';
import { COMMENTS, eachRow, findHeader, headsOf, type Head, type Table } from './table.js';

/** Names of the URL column, the surest first. */
const HEADERS = [
  /^(?:urls?|uri)$/i,
  /^(?:address|links?|loc|href|web ?site|site|domain|page|seeds?)$/i,
  /(?:\b|_)(?:urls?|links?|website)(?:\b|_)/i,
];

const isSeed = (text: string): boolean => typeof seedOrFault(text) !== 'string';

/** Calls back with each filled cell of the URL column. False if the text is no table, but a list of one URL a line. */
export function eachCell(
  text: string,
  name: string,
  onCell: (cell: string, line: number) => void,
): boolean {
  const heads = headsOf(text).filter((head) => {
    const first = firstSeedIn(head);
    return (head.rows[first]?.length ?? 0) > 1 && !head.lines.slice(0, first).some(isSeed);
  });
  const table = findHeader(heads, urlColumn) ?? unheaded(heads, name);
  if (!table) return false;
  function onRow(cells: string[], line: number): void {
    const { columns: column, delimiter } = table!;
    const cell = cells[column]?.trim();
    if (cell) onCell(cell, line);
    // A bare URL among rows whose URL is in a later column would otherwise be lost.
    else if (cells.length <= column && cells.some(isSeed)) onCell(cells.join(delimiter), line);
  }
  eachRow(text, table, name, onRow, COMMENTS);
  return true;
}

const firstSeedIn = ({ rows }: Head): number => rows.findIndex((cells) => cells.some(isSeed));

function urlColumn(cells: string[], at: number, head: Head): number | undefined {
  const first = firstSeedIn(head);
  if (at >= first || cells.length < 2) return undefined;
  const mayBeTitle = cells.filter(Boolean).length < 2;
  for (const header of HEADERS) {
    // A column headed "Address" may hold streets, so any heading but "URL" needs a URL below it.
    const namesUrls = (cell: string, column: number): boolean =>
      header.test(cell) && (header === HEADERS[0] || isSeed(head.rows[first]![column] ?? ''));
    if (cells.some(namesUrls)) return cells.findIndex(namesUrls);
    // A row above a surer header is a title, such as "Site,Acme".
    if (mayBeTitle || head.rows.slice(at, first).some((row) => row.some(namesUrls))) break;
  }
  return undefined;
}

/** A URL may itself hold commas, so without a known header it takes more evidence to call a text a table. */
function unheaded(heads: readonly Head[], name: string): Table<number> | undefined {
  for (const head of heads) {
    const { delimiter, isDeclared, lines, rows } = head;
    const first = firstSeedIn(head);
    const row = rows[first]!;
    const columns = row.flatMap((cell, column) => (isSeed(cell) ? [column] : []));
    const isTable =
      isDeclared ||
      rows.slice(0, first).findLast((cells) => cells.some(Boolean))?.length === row.length ||
      (/\.[ct]sv$/i.test(name) && rows.slice(first).every((cells) => cells.length !== 1)) ||
      !isSeed(lines[first]!.replace(/\s#.*/, ''));
    if (!isTable || !row.some((cell, column) => column !== columns[0] && /^[^#]/.test(cell)))
      continue;
    const explicit = columns.filter((column) => /^https?:/i.test(row[column]!));
    const [column = 0, ...others] = explicit.length > 0 ? explicit : columns;
    if (others.length > 0) {
      throw new UsageError(
        `${name}, line ${first + 1}: several URLs on one line. Give each its own line, or head one column "url"`,
      );
    }
    // A mistyped URL above the first good one must be reported, and not passed over as a title.
    const mistyped = rows.findIndex((cells) => cells[column]?.includes('//'));
    return {
      delimiter,
      columns: column,
      skipped: mistyped < 0 ? first : Math.min(first, mistyped),
    };
  }
  return undefined;
}
