import { MARK, type Box } from './box.js';
import { CALLOUT } from './conventions/convention.js';
import type { Block } from './outline.js';
import { nearest } from './per-box.js';
import { CELL, HEADING } from './tags.js';

// Spans are cut short so that a table's grid grows no faster than its markup.
const MAX_COLSPAN = 20;
const MAX_SPANNED_COLUMNS = 50;
const MAX_HEADER_ROWS = 4;
// Without a header, a table with a cell this long, in several blocks, holds a page and not data.
const LAYOUT_CELL_LENGTH = 300;

export interface Cell {
  readonly box: Box;
  readonly blocks: readonly Block[];
}

/** A table of data. A cell that spans rows is in each of them, but one that spans columns is only in the first. */
export interface Table {
  readonly rows: readonly (readonly (Cell | undefined)[])[];
  /** How many of the first rows are its header. */
  readonly headerRows: number;
  /** For each column, the header's cells that stand over it, from the top down. */
  readonly headings: readonly (readonly Cell[])[];
  readonly hasCode: boolean;
}

export interface Place {
  readonly table: Table;
  readonly row: number;
  readonly column: number;
}

function spanOf({ box }: Cell, name: string): number {
  const span = parseInt(box.attributes.get(name) ?? '');
  return span === 0 && name === 'rowspan' ? Infinity : Math.max(1, span || 1);
}

function gridOf(rows: ReadonlyMap<Box | undefined, readonly Cell[]>): (Cell | undefined)[][] {
  let hanging: ({ cell: Cell | undefined; left: number } | undefined)[] = [];
  let group: Box | undefined;
  return Array.from(rows, ([box, cells]) => {
    if (box?.parent !== group) [group, hanging] = [box?.parent, []];
    const row: (Cell | undefined)[] = [];
    const isTaken = (column: number): boolean => (hanging[column]?.left ?? 0) > 0;
    let column = 0;
    for (const cell of cells) {
      while (isTaken(column)) column++;
      const left = spanOf(cell, 'rowspan');
      for (let at = 0; at < Math.min(spanOf(cell, 'colspan'), MAX_COLSPAN); at++, column++) {
        row[column] = at === 0 ? cell : undefined;
        if (column < MAX_SPANNED_COLUMNS) hanging[column] = { cell: row[column], left };
      }
    }
    for (const [at, above] of hanging.entries()) {
      if (above && above.left-- > 0) row[at] = above.cell;
    }
    return Array.from(row);
  }).filter((row) => row.some((cell) => cell?.blocks.length));
}

function headingsOf(header: Table['rows']): Cell[][] {
  const headings: Cell[][] = [];
  for (const row of header) {
    for (const [start, cell] of row.entries()) {
      // Alone, a heading is not repeated for the columns that it spans.
      const span = cell && header.length > 1 ? Math.min(spanOf(cell, 'colspan'), MAX_COLSPAN) : 1;
      for (let column = start; cell?.blocks.length && column < start + span; column++)
        if (!(headings[column] ??= []).includes(cell)) headings[column]!.push(cell);
    }
  }
  return headings;
}

function tableOf(box: Box, cells: ReadonlyMap<Box | undefined, Cell[]>): Table | undefined {
  if (/^(?:presentation|none)$/.test(box.attributes.get('role') ?? '')) return undefined;
  const all = [...cells.values()].flat();
  // A warning box sets its icon beside its text, or beside its title and text.
  const isBesideIcon = cells.size === 1 || (all.length === 3 && spanOf(all[0]!, 'rowspan') === 2);
  if (box.parent?.attributes.has(CALLOUT) && isBesideIcon) return undefined;
  const rows = gridOf(cells);
  const filled = (row: Table['rows'][number] = []): Cell[] =>
    row.filter((cell): cell is Cell => Boolean(cell?.blocks.length));
  // A banner or a footer is one cell across the table, and says nothing of its columns.
  const split = rows.filter((row) => filled(row).length > 1);
  if (split.length === 0) return undefined;
  const isHeader = ({ box: cell, blocks }: Cell): boolean =>
    cell.tag === 'th' ||
    cell.parent?.parent?.tag === 'thead' ||
    (rows.length > 1 && blocks.every((block) => block.box.marks & MARK.strong));
  const isSpanning = (cell: Cell): boolean => spanOf(cell, 'colspan') > 1;
  const continuesHeader = (row: Table['rows'][number], at: number): boolean =>
    at < Math.min(MAX_HEADER_ROWS, rows.length - 1) &&
    (filled(row).every(({ box: cell }) => cell.parent?.parent?.tag === 'thead') ||
      (filled(row).length > 1 && filled(rows[at - 1]).some(isSpanning)));
  const firstValues = rows.findIndex(
    (row, at) => !filled(row).every(isHeader) || (at > 0 && !continuesHeader(row, at)),
  );
  const headerRows = firstValues < 0 ? 1 : firstValues;
  const has = (test: (block: Block) => unknown): boolean =>
    all.some(({ blocks }) => blocks.some(test));
  const isLong = ({ blocks }: Cell): boolean =>
    blocks.length > 1 &&
    blocks.reduce((sum, { text }) => sum + text.length, 0) > LAYOUT_CELL_LENGTH;
  if (has(({ line }) => HEADING.has(line.tag))) return undefined;
  const header = rows.slice(0, headerRows);
  const isLabelled = split.some(
    (row) => header.includes(row) || row.some((cell) => cell?.box.tag === 'th'),
  );
  const isArticle = (cell: Cell): boolean =>
    isLong(cell) ||
    (split.length === 1 && cell.blocks.some(({ text }) => text.length > LAYOUT_CELL_LENGTH));
  if (!isLabelled && (rows.length < 2 || (split.length < 4 && all.some(isArticle))))
    return undefined;
  return { rows, headerRows, headings: headingsOf(header), hasCode: has((block) => block.box.pre) };
}

/** The row and column of each block that is in a table of data. Tables that only lay out the page are left out. */
export function placesInTables(
  boxes: readonly Box[],
  blocks: readonly Block[],
): ReadonlyMap<Block, Place> {
  const places = new Map<Block, Place>();
  const cellBoxes = boxes.filter((box) => CELL.has(box.tag) && !box.pre);
  if (cellBoxes.length === 0) return places;
  const cellAround = nearest(boxes, (box) => CELL.has(box.tag) && !box.pre);
  const rowAround = nearest(boxes, (box) => box.tag === 'tr');
  const tableAround = nearest(boxes, (box) => box.tag === 'table');

  const contents = new Map(cellBoxes.map((box) => [box as Box | undefined, [] as Block[]]));
  for (const block of blocks) contents.get(cellAround(block.box))?.push(block);
  const tables = new Map<Box | undefined, Map<Box | undefined, Cell[]>>();
  for (const box of cellBoxes) {
    const rows = tables.get(tableAround(box)) ?? new Map<Box | undefined, Cell[]>();
    const row = rows.get(rowAround(box)) ?? [];
    row.push({ box, blocks: contents.get(box) ?? [] });
    tables.set(tableAround(box), rows.set(rowAround(box), row));
  }

  const outer = new Set([...tables.keys()].map((table) => tableAround(table?.parent)));
  for (const [box, cells] of tables) {
    const table = box && !outer.has(box) ? tableOf(box, cells) : undefined;
    table?.rows.forEach((cellsOfRow, row) =>
      cellsOfRow.forEach((cell, column) => {
        if (!cell?.blocks[0] || places.has(cell.blocks[0])) return;
        for (const block of cell.blocks) places.set(block, { table, row, column });
      }),
    );
  }
  return places;
}

function separator(before: Place | undefined, place: Place | undefined): string {
  if (!place || place.table.hasCode) return '\n';
  if (before?.table !== place.table || before.row !== place.row) {
    return `\n${'\t'.repeat(place.column)}`;
  }
  return '\t'.repeat(Math.max(0, place.column - before.column)) || ' ';
}

/** Writes each block as a line. In a table each row is a line, with a tab before each further column. */
export function textOfBlocks(blocks: readonly Block[], places: ReadonlyMap<Block, Place>): string {
  let text = '';
  let before: Place | undefined;
  for (const block of blocks) {
    if (!block.text) continue;
    const place = places.get(block);
    const words = place && !place.table.hasCode ? block.text.replaceAll('\n', ' ') : block.text;
    text += separator(before, place) + words;
    before = place;
  }
  return text.slice(1);
}
