import { destination, fenceFor, inlineMarkdown } from './markdown-inline.js';
import type { Block, Box, Outline } from './outline.js';
import { CELL, HEADING, names } from './tags.js';
import { inherit, sumUp } from './tree.js';

// Past these, lists and quotes are not indented further, and a cell's span is cut short.
const MAX_NESTING = 10;
const MAX_SPAN = 20;
const NESTING = names('li blockquote');
const TABLE = names('table');
const ROW = names('tr');

type Nearest = (box: Box | undefined) => Box | undefined;

function nearest(boxes: readonly Box[], tags: ReadonlySet<string>): Nearest {
  const index = inherit(boxes, (box, above) => (tags.has(box.tag) ? box.index : above));
  return (box) => (index(box) ? boxes[index(box)] : undefined);
}

const escapeBar = (mark: string): string => (mark === '|' ? '\\|' : mark);

function fenced({ text, box, line }: Block): string {
  const labels = [box, line, line.parent, line.parent?.parent].map((each) => each?.label).join(' ');
  const language = /\b(?:language|lang|highlight)-([\w+#]+)/.exec(labels)?.[1] ?? '';
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function blockMarkdown(block: Block, base: string): string {
  if (block.box.pre) return fenced(block);
  const { tag } = block.line;
  if (!HEADING.has(tag)) return inlineMarkdown(block, base).join('  \n');
  return `${'#'.repeat(Number(tag[1]))} ${inlineMarkdown(block, base).join(' ')}`;
}

/** Finds the tables that hold data, as against page layout, and writes each from its blocks. */
function dataTables(
  boxes: readonly Box[],
  blocks: readonly Block[],
  base: string,
): (block: Block) => string | undefined {
  const cellOf = nearest(boxes, CELL);
  const rowOf = nearest(boxes, ROW);
  const tableOf = nearest(boxes, TABLE);
  const structure = sumUp(boxes, blocks, ({ box, line }) => +(box.pre || HEADING.has(line.tag)));
  const layout = new Set(boxes.filter((box) => TABLE.has(box.tag)).map((t) => tableOf(t.parent)));

  const contents = new Map<Box | undefined, string[]>();
  const firstBlocks = new Map<Box | undefined, Block>();
  const tableFor = ({ box }: Block): Box | undefined => {
    const table = tableOf(rowOf(cellOf(box)));
    return table && !layout.has(table) && structure(table) === 0 ? table : undefined;
  };
  for (const block of blocks.filter(tableFor)) {
    const lines = contents.get(cellOf(block.box)) ?? [];
    lines.push(inlineMarkdown(block, base).join(' '));
    contents.set(cellOf(block.box), lines);
    if (!firstBlocks.has(tableFor(block))) firstBlocks.set(tableFor(block), block);
  }

  const tables = new Map<Box | undefined, Map<Box | undefined, string[]>>();
  for (const cell of boxes.filter((box) => CELL.has(box.tag))) {
    const rows = tables.get(tableOf(cell)) ?? new Map<Box | undefined, string[]>();
    const row = rows.get(rowOf(cell)) ?? [];
    // A row is split at its bars before code spans are read, so those inside code need escaping too.
    row.push((contents.get(cell) ?? []).join(' ').replace(/\\[^]|\|/g, escapeBar));
    const span = Math.min(Number(cell.attributes.get('colspan') ?? 1), MAX_SPAN);
    for (let extra = 1; extra < span; extra++) row.push('');
    tables.set(tableOf(cell), rows.set(rowOf(cell), row));
  }

  const written = new Map<Box | undefined, string>();
  for (const table of firstBlocks.keys()) {
    const rows = [...(tables.get(table)?.values() ?? [])].filter((row) => row.some(Boolean));
    const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
    if (width < 2 || rows.length < 2) continue;
    const head = Array.from({ length: width }, (_, column) => rows[0]?.[column] ?? '');
    const lines = [head, head.map(() => '---'), ...rows.slice(1)];
    written.set(table, lines.map((row) => `| ${row.join(' | ')} |`).join('\n'));
  }
  return (block) => {
    const table = tableFor(block);
    if (!written.has(table)) return undefined;
    return firstBlocks.get(table) === block ? written.get(table) : '';
  };
}

/** A top-level part of a page's Markdown. Joined by blank lines, the parts are the whole. */
export interface ContentBlock {
  readonly markdown: string;
  readonly text: string;
  /** The anchor is the id that a link to the heading would use, not percent-encoded. */
  readonly heading?: { readonly level: number; readonly anchor?: string };
  /** Marks a definition's term. */
  readonly term?: { readonly anchor?: string };
}

function roleOf({ line }: Block): Pick<ContentBlock, 'heading' | 'term'> {
  const anchor = line.attributes.get('id') ?? line.parent?.attributes.get('id');
  const link = anchor ? { anchor } : {};
  if (HEADING.has(line.tag)) return { heading: { level: Number(line.tag[1]), ...link } };
  return line.tag === 'dt' ? { term: link } : {};
}

/** The chosen blocks as Markdown. Links are resolved against `url`. */
export function markdownOf(
  outline: Outline,
  blocks: readonly Block[],
  url: string,
): ContentBlock[] {
  const { boxes } = outline;
  const stated = outline.meta.get('base') ?? '';
  const base = destination(stated, url) ?? url;
  const tableAt = dataTables(boxes, blocks, base);
  const nestOf = nearest(boxes, NESTING);
  const markers = new Map<Box, string>();
  const counts = new Map<Box | undefined, number>();

  const markerFor = ({ parent }: Box): string => {
    if (parent?.tag !== 'ol') return '- ';
    const start = /^\d{1,8}$/.test(parent.attributes.get('start') ?? '')
      ? parent.attributes.get('start')
      : 1;
    const number = counts.get(parent) ?? Number(start);
    counts.set(parent, number + 1);
    return `${number}. `;
  };

  const parts: ContentBlock[] = [];
  let outerBefore: Box | undefined;
  for (const block of blocks) {
    const body = tableAt(block) ?? blockMarkdown(block, base);
    if (!body) continue;
    let first = '';
    let rest = '';
    let outer: Box | undefined;
    let nest = nestOf(block.box);
    for (let level = 0; nest && level < MAX_NESTING; level++, nest = nestOf(nest.parent)) {
      const isItem = nest.tag === 'li';
      const marker = isItem ? (markers.get(nest) ?? markerFor(nest)) : '> ';
      const indent = isItem ? ' '.repeat(marker.length) : marker;
      first = (markers.has(nest) ? indent : marker) + first;
      rest = indent + rest;
      markers.set(nest, marker);
      outer = isItem ? nest.parent : nest;
    }
    const continues = outer !== undefined && outer === outerBefore;
    const gap = continues && first !== rest ? '\n' : `\n${continues ? rest.trimEnd() : ''}\n`;
    const markdown = first + body.replaceAll('\n', `\n${rest}`);
    const before = continues ? parts.pop() : undefined;
    parts.push(
      before
        ? { markdown: before.markdown + gap + markdown, text: `${before.text}\n${block.text}` }
        : { markdown, text: block.text, ...(outer ? {} : roleOf(block)) },
    );
    outerBefore = outer;
  }
  return parts;
}
