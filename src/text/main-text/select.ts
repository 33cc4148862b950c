import { figuresAmong, chooseBlocks } from './choose.js';
import { predict, type Columns, type Tree } from './decision-trees.js';
import { blockFeatures } from './features.js';
import { withoutFurniture } from './furniture.js';
import { measure, type Measurements } from './measure.js';
import type { Block, Outline } from './outline.js';
import { inherit } from './per-box.js';
import { CHOSEN } from './tags.js';
import model from './model.json' with { type: 'json' };

export const measurementsOf = (outline: Outline): Measurements =>
  measure(outline, withoutFurniture(outline));

export function columnsOf(page: Measurements): Columns {
  const { blocks } = page;
  const features = Object.entries(blockFeatures(page));
  const values = new Float32Array(features.length * blocks.length);
  return new Map(
    features.map(([name, feature], index) => {
      const column = values.subarray(index * blocks.length, (index + 1) * blocks.length);
      for (const block of blocks) column[block.at] = feature(block);
      return [name, column];
    }),
  );
}

/** All that is shown in the elements that the user has named, if the page has any. */
function namedContent({ boxes, blocks, hasChosen }: Outline): readonly Block[] | undefined {
  if (!hasChosen) return undefined;
  const isShown = inherit(boxes, (box, above) =>
    box.attributes.has(CHOSEN) ? 1 : above && Number(box.landmark !== 'hidden'),
  );
  return blocks.filter((block) => isShown(block.box));
}

/** The blocks of a page's content, in order. */
export function mainBlocks(outline: Outline): readonly Block[] {
  const named = namedContent(outline);
  if (named) return named;
  const page = measurementsOf(outline);
  const trees = model.trees as unknown as Tree[];
  const chosen = chooseBlocks(page, () => predict(trees, columnsOf(page), page.blocks.length));
  const kept = new Set([...chosen, ...figuresAmong(page, chosen)].map((block) => block.spans));
  return outline.blocks.filter((block) => kept.has(block.spans));
}
