import { MARK } from '../box.js';
import type { Cell, Table } from '../tables.js';
import { inlineMarkdown } from './inline.js';

// A longer value that spans rows is written in the first of them only.
const MAX_REPEATED_LENGTH = 200;

export function cellMarkdown(cell: Cell | undefined, base: string, ignored = 0): string {
  const lines = (cell?.blocks ?? []).flatMap(({ spans, line }) => {
    const bullet = line.tag === 'li' ? '• ' : '';
    return inlineMarkdown(spans, base, ignored).map((text, at) => (at ? text : bullet + text));
  });
  // No block can start in a cell, so the start of a line needs no escape there.
  return lines.map((line) => line.replace(/^\\(?=[#>+=:-])|(?<=^\d+)\\(?=[.)])/, '')).join('<br>');
}

/** A row is split at its bars before code spans are read, so those inside code need escaping too. */
const escapeBars = (markdown: string): string =>
  markdown.replace(/\\[^]|\|/g, (mark) => (mark === '|' ? '\\|' : mark));

/** A GFM table. That must have a header, which stays empty rather than take a row of values. */
export function tableMarkdown({ rows, hasHeader }: Table, base: string): string {
  const known = new Map<Cell | undefined, string>();
  const lines = rows.map((row, at) =>
    row.map((cell) => {
      const repeated = known.get(cell);
      if (repeated !== undefined) return repeated.length > MAX_REPEATED_LENGTH ? '' : repeated;
      const markdown = escapeBars(cellMarkdown(cell, base, hasHeader && !at ? MARK.strong : 0));
      known.set(cell, markdown);
      return markdown;
    }),
  );
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const stated = hasHeader ? lines.shift() : undefined;
  const header = Array.from({ length: width }, (_, column) => stated?.[column] ?? '');
  return [header, header.map(() => '---'), ...lines]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
