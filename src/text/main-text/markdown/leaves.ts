import { MARK, type Box } from '../box.js';
import { CALLOUT, LANGUAGE, TITLE } from '../conventions/convention.js';
import type { Block } from '../outline.js';
import type { Cell, Table, Place } from '../tables.js';
import { HEADING } from '../tags.js';
import { fenceFor } from './escape.js';
import { inlineMarkdown } from './inline.js';

/** A paragraph, heading, code block, table or rule, before it is set in its lists and quotes. */
export interface Leaf {
  readonly markdown: string;
  readonly blocks: readonly [Block, ...Block[]];
  /** The element that it stands in. */
  readonly box: Box;
}

function blockMarkdown({ text, spans, box, line }: Block, base: string): string {
  if (box.pre) {
    const fence = fenceFor(text, 3);
    const language = line.attributes.get(LANGUAGE) ?? box.pre.attributes.get(LANGUAGE) ?? '';
    return `${fence}${language}\n${text}\n${fence}`;
  }
  if (box.tag === 'hr') return '***';
  if (!HEADING.has(line.tag)) return inlineMarkdown(spans, base).join('  \n');
  // Number signs at the end would be taken for the heading's closing ones.
  const words = inlineMarkdown(spans, base, MARK.strong)
    .join(' ')
    .replace(/^(\d+)\\(?=[.)])/, '$1')
    .replace(/ (?=#+$)/, ' \\');
  return words && `${'#'.repeat(Number(line.tag[1]))} ${words}`;
}

/** A table with code blocks cannot be a GFM table, so each value goes under its column's name. */
function columnLabel(block: Block, { table, row, column }: Place, base: string): string {
  if (row < table.headerRows || table.rows[row]?.[column]?.blocks[0] !== block) return '';
  const label = headingOf(table, column, base, MARK.strong | MARK.em);
  return label && label.length < 100 ? `**${label}:**` : '';
}

export function leavesOf(
  blocks: readonly Block[],
  places: ReadonlyMap<Block, Place>,
  base: string,
): Leaf[] {
  const leaves: Leaf[] = [];
  const tables = new Map<Place['table'], Block[]>();
  for (const block of blocks) {
    const place = places.get(block);
    const { box } = block;
    if (place && !place.table.hasCode) {
      if (tables.get(place.table)?.push(block)) continue;
      const inTable: [Block] = [block];
      tables.set(place.table, inTable);
      const cell = place.table.rows[place.row]?.[place.column]?.box;
      leaves.push({
        markdown: tableMarkdown(place.table, base),
        blocks: inTable,
        box: cell ?? box,
      });
      continue;
    }
    const label = place ? columnLabel(block, place, base) : '';
    const markdown = blockMarkdown(block, base);
    const gap = box.pre ? '\n\n' : ' ';
    if (markdown)
      leaves.push({ markdown: (label && label + gap) + markdown, blocks: [block], box });
  }
  // A horizontal rule is kept only between two other leaves.
  return leaves.filter(
    ({ box }, at) => box.tag !== 'hr' || (at > 0 && (leaves[at + 1]?.box.tag ?? 'hr') !== 'hr'),
  );
}

/** The first leaf of a callout, led by the callout's kind unless its own words say that. */
export function withKind(markdown: string, { blocks: [first] }: Leaf, callout: Box): string {
  const kind = callout.attributes.get(CALLOUT);
  if (!kind || first.text.slice(0, 40).toLowerCase().includes(kind.toLowerCase())) return markdown;
  const isTitle = first.line.attributes.has(TITLE) && /^\*\*[\p{L}\p{N}]/u.test(markdown);
  return isTitle ? `**${kind}: ${markdown.slice(2)}` : `**${kind}**\n\n${markdown}`;
}

// A longer value that spans rows is written in the first of them only.
const MAX_REPEATED_LENGTH = 200;

function cellMarkdown(cell: Cell | undefined, base: string, ignored = 0): string {
  const lines = (cell?.blocks ?? []).flatMap(({ spans, line }) => {
    const bullet = line.tag === 'li' ? '• ' : '';
    return inlineMarkdown(spans, base, ignored).map((text, at) => (at ? text : bullet + text));
  });
  // No block can start in a cell, so the start of a line needs no escape there.
  return lines.map((line) => line.replace(/^\\(?=[#>+=:-])|(?<=^\d+)\\(?=[.)])/, '')).join('<br>');
}

const headingOf = ({ headings }: Table, column: number, base: string, ignored: number): string =>
  (headings[column] ?? []).map((cell) => cellMarkdown(cell, base, ignored)).join(' ');

/** A row is split at its bars before code spans are read, so those inside code need escaping too. */
const escapeBars = (markdown: string): string =>
  markdown.replace(/\\[^]|\|/g, (mark) => (mark === '|' ? '\\|' : mark));

/** A GFM table. That must have a header, which stays empty rather than take a row of values. */
function tableMarkdown(table: Table, base: string): string {
  const { rows, headerRows } = table;
  const known = new Map<Cell | undefined, string>();
  const lines = rows.slice(headerRows).map((row) =>
    row.map((cell) => {
      const repeated = known.get(cell);
      if (repeated !== undefined) return repeated.length > MAX_REPEATED_LENGTH ? '' : repeated;
      const markdown = escapeBars(cellMarkdown(cell, base));
      known.set(cell, markdown);
      return markdown;
    }),
  );
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const header = Array.from({ length: width }, (_, column) =>
    escapeBars(headingOf(table, column, base, MARK.strong)),
  );
  return [header, header.map(() => '---'), ...lines]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
