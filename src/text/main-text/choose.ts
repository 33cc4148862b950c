import type { Box } from './box.js';
import { isAside, kindOf, type Feature } from './features.js';
import { withoutComments, withoutFeed } from './feed.js';
import type { Measured, Measurements } from './measure.js';
import type { Block } from './outline.js';
import { nearest, sumUp } from './per-box.js';
import { isNamedClutter, plainContent } from './plain.js';

// On a plain page, a block with this chance is enough to widen the container.
const POSSIBLE = 0.25;

/** The chance from which taking a block raises the expected F1, which is half of the best F1. */
function threshold(blocks: readonly Measured[], chance: Feature): number {
  const expected = blocks.reduce((sum, block) => sum + chance(block) * block.size, 0);
  let [right, taken, best] = [0, 0, 0];
  for (const block of blocks.toSorted((a, b) => chance(b) - chance(a))) {
    right += chance(block) * block.size;
    taken += block.size;
    best = Math.max(best, right / (taken + expected));
  }
  return best;
}

/** Adds the ordinary paragraphs that stand among chosen ones, however short they are. */
function withSiblings(
  blocks: readonly Measured[],
  isChosen: (block: Measured) => boolean,
): readonly Measured[] {
  const paragraphs = blocks.filter(
    (block) => block.line.tag === 'p' && block.prose > 0 && isChosen(block),
  );
  const parents = new Set(paragraphs.map((block) => block.line.parent));
  const kinds = new Set(paragraphs.map(kindOf));
  const isSibling = (block: Measured): boolean =>
    parents.has(block.line.parent) &&
    block.box === block.line &&
    block.stops > 0 &&
    block.linked < block.size / 4 &&
    kinds.has(kindOf(block)) &&
    !isAside(block);
  return blocks.filter((block) => isChosen(block) || isSibling(block));
}

/** Turns each block's chance of being main text into a choice. A page with text keeps some. */
export function chooseBlocks(page: Measurements, predict: () => Float64Array): readonly Measured[] {
  let chances: Float64Array | undefined;
  const chance: Feature = ({ at }) => (chances ??= predict())[at] ?? 0;
  const least = (): number => threshold(page.blocks, chance);
  const from = (limit: number): readonly Measured[] =>
    withSiblings(page.blocks, (block) => chance(block) >= limit);
  const plain = plainContent(page, () => from(Math.min(least(), POSSIBLE)));
  return withoutFeed(page, plain.length > 0 ? plain : withoutComments(page, from(least())));
}

const CAPTIONED = /figure|caption|image|photo/i;
const DECORATION = /logo|avatar|\bicon\b/i;

/** The images and rules that stand in an element whose text is mostly chosen. */
export function figuresAmong(page: Measurements, chosen: readonly Measured[]): readonly Block[] {
  const { boxes, figures, root } = page;
  if (figures.length === 0 || page.blocks.length === 0) return figures;
  const chosenSize = sumUp(boxes, chosen, (block) => block.size);
  // A figure may be wanted though its caption is not.
  const hasText = (box: Box): boolean =>
    chosenSize(box) > 0 ||
    (page.size(box) > 0 && !(page.count(box) < 3 && CAPTIONED.test(box.label)));
  const deciderOf = nearest(boxes, (box) => hasText(box) || isNamedClutter(box));
  const isStated = chosen.every(({ box }) => box.inContent);
  return figures.filter(({ box }) => {
    if (!box.inContent && (isStated || DECORATION.test(`${box.label} ${box.parent?.label}`)))
      return false;
    const decider = deciderOf(box) ?? root;
    return chosenSize(decider) > page.size(decider) / 2;
  });
}
