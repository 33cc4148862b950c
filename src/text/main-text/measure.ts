import type { Box } from './box.js';
import { HINTS } from './hints.js';
import type { Block, Outline } from './outline.js';
import { inherit, sumUp, insideAny, type PerBox } from './per-box.js';
import { HEADING } from './tags.js';

/** A block with its place among the candidates and the counts that features are made of. */
export interface Measured extends Block {
  readonly at: number;
  /** Length, with a Chinese or Japanese character as long as the letters that would replace it. */
  readonly size: number;
  /** The part of the size that is inside links. */
  readonly linked: number;
  /** The size outside links, less `LABEL_SIZE`, so that a label or a menu item has none. */
  readonly prose: number;
  /** How many punctuation marks end a sentence or a clause in it. */
  readonly stops: number;
  /** The three innermost elements that each hold more blocks than the last. */
  readonly groups: readonly [Box, Box, Box];
}

export interface Measurements {
  readonly boxes: readonly Box[];
  readonly root: Box;
  readonly blocks: readonly Measured[];
  readonly meta: Outline['meta'];
  /** The images and rules that stand alone. They go with the text around them. */
  readonly figures: readonly Block[];
  readonly labels: number;
  readonly title: string;
  /** The position of the block that best repeats the title, or of the first h1, or -1. */
  readonly headline: number;
  readonly count: PerBox;
  readonly size: PerBox;
  readonly linked: PerBox;
  readonly prose: PerBox;
  /** The nearest element around this one that holds more blocks. */
  readonly groupOf: (box: Box) => Box;
  /** For each hint, the innermost element around a box that has it. */
  readonly hinted: (box: Box, hint: number) => Box | undefined;
}

const LABEL_SIZE = 30;
const WIDE = /[\u3040-\u9fff\uac00-\ud7af]/;

export const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);
export const isHeading = ({ line }: Block): boolean => HEADING.has(line.tag);
export const occurrences = (text: string, pattern: RegExp): number =>
  text.match(pattern)?.length ?? 0;

function sizeOf(text: string): number {
  if (!WIDE.test(text)) return text.length;
  let size = 0;
  for (let at = 0; at < text.length; at++) size += text.charCodeAt(at) >= 0x3040 ? 2.5 : 1;
  return size;
}

function linkedShare({ spans }: Block): number {
  let linked = 0;
  let all = 0;
  for (const { text, box } of spans) {
    const { length } = text.trim();
    all += length;
    if (box.href !== undefined) linked += length;
  }
  return ratio(linked, all);
}

/** Whether the block is the page's title, less a site's name. */
export function repeatsTitle({ text }: Block, title: string): boolean {
  return text.length * 3 >= title.length && title.length < 500 && title.includes(text);
}

function headlineOf(blocks: readonly Block[], title: string): number {
  const rank = (block: Block): number =>
    3 * +repeatsTitle(block, title) + 3 * +(block.line.tag === 'h1') + +isHeading(block);
  let best = -1;
  let bestRank = 2;
  blocks.forEach((block, at) => {
    if (rank(block) > bestRank) [best, bestRank] = [at, rank(block)];
  });
  return best;
}

function hintFinder(boxes: readonly Box[]): Measurements['hinted'] {
  // This is worked out at the first call, since a plain page never asks for hints.
  let nearest: (readonly (Box | undefined)[])[] | undefined;
  function findAll(): NonNullable<typeof nearest> {
    const all: NonNullable<typeof nearest> = [];
    for (const box of boxes) {
      const above = (box.parent && all[box.parent.index]) ?? [];
      all.push(
        box.hints ? HINTS.map((_, hint) => ((box.hints >> hint) & 1 ? box : above[hint])) : above,
      );
    }
    return all;
  }
  return (box, hint) => (nearest ??= findAll())[box.index]?.[hint];
}

export function measure(outline: Outline, shown: readonly Block[]): Measurements {
  const candidates = shown.filter((block) => block.text);
  const { boxes, root, meta } = outline;
  const title = outline.title || (meta.get('og:title') ?? '');
  const count = sumUp(boxes, candidates, () => 1);
  const groupIndex = inherit(boxes, (box, above) =>
    box.parent && count(box.parent) > count(box) ? box.parent.index : above,
  );
  const groupOf = (box: Box): Box => boxes[groupIndex(box)] ?? root;
  const blocks = candidates.map((block, at): Measured => {
    const { text, spans, box, line, markup, anchor } = block;
    const size = sizeOf(text);
    const linked = size * linkedShare(block);
    const prose = Math.max(0, size - linked - LABEL_SIZE);
    const stops = occurrences(text, /[.!?,;](?!\S)|[。！？，；、]/g);
    const near = count(box) > 1 ? box : groupOf(box);
    const groups = [near, groupOf(near), groupOf(groupOf(near))] as const;
    return { text, spans, box, line, markup, anchor, at, size, linked, prose, stops, groups };
  });
  return {
    boxes,
    root,
    blocks,
    figures: shown.filter((block) => !block.text),
    meta,
    labels: outline.labels,
    title,
    headline: headlineOf(blocks, title),
    count,
    size: sumUp(boxes, blocks, (block) => block.size),
    linked: sumUp(boxes, blocks, (block) => block.linked),
    prose: sumUp(boxes, blocks, (block) => block.prose),
    groupOf,
    hinted: hintFinder(boxes),
  };
}

/** The sum of `value` over the blocks from one position up to another, in constant time. */
export function running(
  blocks: readonly Measured[],
  value: (block: Measured) => number,
): (from: number, to: number) => number {
  const sums = new Float64Array(blocks.length + 1);
  for (const block of blocks) sums[block.at + 1] = (sums[block.at] ?? 0) + value(block);
  const upTo = (at: number): number => sums[Math.max(0, Math.min(at, blocks.length))] ?? 0;
  return (from, to) => upTo(to) - upTo(from);
}

/** The run of blocks whose values have the greatest sum, as its first and last positions. */
export function densestRun(
  blocks: readonly Measured[],
  value: (block: Measured) => number,
): readonly [first: number, last: number] {
  let best: readonly [number, number] = [0, blocks.length - 1];
  let bestSum = 0;
  let first = 0;
  let sum = 0;
  for (const block of blocks) {
    if (sum <= 0) [first, sum] = [block.at, 0];
    sum += value(block);
    if (sum > bestSum) [best, bestSum] = [[first, block.at], sum];
  }
  return best;
}

/** The element with the highest score; of equals, the innermost. */
export function bestBox({ boxes, root }: Measurements, score: (box: Box) => number): Box {
  return boxes.reduce((best, box) => (score(box) >= score(best) ? box : best), root);
}

export function within({ boxes }: Measurements, container: Box): PerBox {
  return insideAny(boxes, (box) => box === container);
}

/** Sums `value` over the blocks that share a key. */
export function totalsBy(
  blocks: readonly Measured[],
  keyOf: (block: Measured) => unknown,
  value: (block: Measured) => number,
): (block: Measured) => number {
  const keys = blocks.map(keyOf);
  const totals = new Map<unknown, number>();
  keys.forEach((key, at) =>
    totals.set(key, (totals.get(key) ?? 0) + value(blocks[at] as Measured)),
  );
  const values = keys.map((key) => totals.get(key) ?? 0);
  return (block) => values[block.at] ?? 0;
}
