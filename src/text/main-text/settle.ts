import { isAside, kindOf } from './features.js';
import { bits } from './hints.js';
import { ratio, within, type Measured, type Page } from './measure.js';
import type { Box } from './outline.js';
import { inherit, sumUp } from './tree.js';

export const T = { labels: 60, code: 0.15, sib: 0.05, lift: 1.1 };
const CLUTTER = bits(
  'related',
  'share',
  'advert',
  'signup',
  'overlay',
  'comment',
  'sidebar',
  'footer',
);

/** The likeliest blocks, as many as give the best F1 if the chances are right. Never none. */
function likeliest(blocks: readonly Measured[], chance: (block: Measured) => number): Measured[] {
  const expected = blocks.reduce((sum, block) => sum + chance(block) * block.size, 0);
  let [right, taken, best] = [0, 0, 0];
  for (const block of blocks.toSorted((a, b) => chance(b) - chance(a))) {
    right += chance(block) * block.size;
    taken += block.size;
    best = Math.max(best, right / (taken + expected));
  }
  const top = blocks.reduce((most, block) => Math.max(most, chance(block)), 0);
  return blocks.filter((block) => chance(block) >= Math.min(top, best * T.lift));
}

/** Adds the plain paragraphs that stand among chosen ones, however short they are. */
function withSiblings(
  page: Page,
  chosen: readonly Measured[],
  chance: (block: Measured) => number,
): readonly Measured[] {
  const kept = new Set(chosen);
  const paragraphs = chosen.filter((block) => block.line.tag === 'p' && block.prose > 0);
  const parents = new Set(paragraphs.map((block) => block.line.parent));
  const kinds = new Set(paragraphs.map(kindOf));
  const isSibling = (block: Measured): boolean =>
    parents.has(block.line.parent) &&
    block.box === block.line &&
    block.stops > 0 &&
    block.linked < block.size / 4 &&
    kinds.has(kindOf(block)) &&
    !isAside(block) &&
    chance(block) > T.sib;
  return page.blocks.filter((block) => kept.has(block) || isSibling(block));
}

/** The innermost `<main>` or `<article>` around the chosen text, else the element around it and the headline. */
export function containerOf(page: Page, chosen: readonly Measured[]): Box {
  const { boxes, blocks, root } = page;
  const size = sumUp(boxes, chosen, (block) => block.size);
  const isStated = (box: Box): boolean => box.landmark === 'main' || box.landmark === 'article';
  const stated =
    boxes.findLast((box) => isStated(box) && size(box) > 0.8 * size(root)) ??
    boxes.find((box) => box.landmark === 'main' && page.size(box) > 0);
  if (stated) return stated;
  const headline = blocks[page.headline] ?? blocks.find(({ line }) => /^h\d$/.test(line.tag));
  const count = sumUp(boxes, headline ? [headline, ...chosen] : chosen, () => 1);
  return (
    boxes.findLast(
      (box) =>
        count(box) === count(root) &&
        page.count(box) > 1 &&
        !/^(?:[uod]l|table|tbody|tr)$/.test(box.tag),
    ) ?? root
  );
}

export function plainness(page: Page, container: Box): [number, number] {
  const inside = within(page, container);
  const blocks = page.blocks.filter((block) => inside(block.box));
  const code = blocks.filter(({ spans }) =>
    spans.some(({ box }) => box.pre || box.style === 'code'),
  );
  return [new Set(page.boxes.map((box) => box.label)).size, ratio(code.length, blocks.length)];
}

/** All of a container, but for parts named as clutter and a bar of links at either end. */
export function whole(
  page: Page,
  container: Box,
  chosen: readonly Measured[],
): readonly Measured[] {
  const inside = within(page, container);
  const kept = new Set(chosen);
  const isClutter = (box: Box): boolean =>
    (box.hints & CLUTTER) !== 0 &&
    /^(?:div|ul|form|p|aside)$/.test(box.tag) &&
    page.size(box) < page.size(container) / 2;
  const clutter = inherit(
    page.boxes,
    (box, above) => above || +(inside(box) > 0 && isClutter(box)),
  );
  const blocks = page.blocks.filter(
    (block) => inside(block.box) && (!clutter(block.box) || (kept.has(block) && block.prose > 0)),
  );
  if (container.inContent) return blocks;
  const isText = (block: Measured): boolean =>
    block.linked < block.size / 2 || /^h\d$/.test(block.line.tag);
  const first = blocks.findIndex(isText);
  if (first < 0 || !blocks.some((block) => block.prose > 0)) return blocks;
  return blocks.slice(
    first,
    blocks.findLastIndex((block) => isText(block) || /^(?:li|d[dt]|td)$/.test(block.line.tag)) + 1,
  );
}

/** Turns each block's chance of being main text into the choice of blocks. */
export function settle(page: Page, chances: Float64Array): readonly Measured[] {
  const chance = ({ at }: Measured): number => chances[at] ?? 0;
  const chosen = withSiblings(page, likeliest(page.blocks, chance), chance);
  const container = containerOf(page, chosen);
  const [labels, code] = plainness(page, container);
  const all = labels < T.labels || code > T.code ? whole(page, container, chosen) : [];
  return all.length > 0 ? all : chosen;
}
