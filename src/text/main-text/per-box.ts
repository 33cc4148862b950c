import type { Box } from './box.js';
import type { Block } from './outline.js';

/** A number for each element. Both ways to make one take a single pass, at any depth. */
export type PerBox = (box: Box | undefined) => number;

const reader =
  (values: Float64Array): PerBox =>
  (box) =>
    box ? (values[box.index] ?? 0) : 0;

/** For each element, the sum of `value` over the blocks inside it. */
export function sumUp<T extends Pick<Block, 'box'>>(
  boxes: readonly Box[],
  blocks: readonly T[],
  value: (block: T, index: number) => number,
): PerBox {
  const sums = new Float64Array(boxes.length);
  blocks.forEach((block, index) => (sums[block.box.index]! += value(block, index)));
  for (let index = boxes.length - 1; index > 0; index--) {
    if (sums[index] !== 0) sums[boxes[index]!.parent!.index]! += sums[index]!;
  }
  return reader(sums);
}

/** For each element, a value worked out from its parent's, which is 0 above the root. */
export function inherit(boxes: readonly Box[], value: (box: Box, above: number) => number): PerBox {
  const values = new Float64Array(boxes.length);
  for (const box of boxes)
    values[box.index] = value(box, box.parent ? values[box.parent.index]! : 0);
  return reader(values);
}

/** For each element, 1 if it or any element around it passes the test, and otherwise 0. */
export const insideAny = (boxes: readonly Box[], test: (box: Box) => boolean): PerBox =>
  inherit(boxes, (box, above) => above || Number(test(box)));

export type Nearest = (box: Box | undefined) => Box | undefined;

/** For each element, the innermost one that passes the test, of itself and those around it. */
export function nearest(boxes: readonly Box[], test: (box: Box) => boolean): Nearest {
  const index = inherit(boxes, (box, above) => (test(box) ? box.index : above));
  return (box) => (index(box) ? boxes[index(box)] : undefined);
}
