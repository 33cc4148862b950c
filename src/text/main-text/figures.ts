import type { Box } from './box.js';
import type { Measured, Measurements } from './measure.js';
import type { Block } from './outline.js';
import { nearest, sumUp } from './per-box.js';
import { isNamedClutter } from './plain.js';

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
