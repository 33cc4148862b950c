import type { Block } from './outline.js';
import type { Place } from './tables.js';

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
