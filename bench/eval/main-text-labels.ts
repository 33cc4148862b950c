import type { Block } from '../../src/text/main-text/outline.js';
import { shingles, words } from './main-text-metrics.js';

const SIZE = 4;

function tally(items: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/**
 * How much of each block is in the wanted text, and what a mistake on it costs. Words that the page
 * has more often than the wanted text are shared out, unless the words around them settle it.
 */
export function labelsFor(
  blocks: readonly Block[],
  wanted: string,
): { labels: number[]; weights: number[] } {
  const gold = words(wanted.toLowerCase());
  const tokens = blocks.map((block) => words(block.text.toLowerCase()));
  const found = shingles(tokens.flat(), SIZE);
  const [inGold, inPage] = [tally(shingles(gold, SIZE)), tally(found)];
  const hits = found.map((item) => Math.min(1, (inGold.get(item) ?? 0) / (inPage.get(item) ?? 1)));
  const goldLines = tally(wanted.split('\n').map((line) => words(line.toLowerCase()).join(' ')));
  const pageLines = tally(tokens.map((line) => line.join(' ')));

  let position = 0;
  const labels = tokens.map((line) => {
    let covered = 0;
    for (const end = position + line.length; position < end; position++) {
      covered += Math.max(0, ...hits.slice(Math.max(0, position - SIZE + 1), position + 1));
    }
    const key = line.join(' ');
    const asLine = key ? (goldLines.get(key) ?? 0) / (pageLines.get(key) ?? 1) : 0;
    return Math.min(1, Math.max(asLine, covered / (line.length || 1)));
  });
  const weights = tokens.map((line) => line.length / Math.max(gold.length, 100));
  // A short text on a long page must not outweigh the other pages.
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return { labels, weights: weights.map((weight) => weight * Math.min(1, 3 / total)) };
}
