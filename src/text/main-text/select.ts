import { blockFeatures } from './features.js';
import { withoutFurniture } from './furniture.js';
import { measure, type Page } from './measure.js';
import model from './model.json' with { type: 'json' };
import type { Block, Outline } from './outline.js';
import { settle } from './settle.js';
import { predict, type Columns, type Tree } from './trees.js';

export const pageOf = (outline: Outline): Page => measure(outline, withoutFurniture(outline));

export function columnsOf(page: Page): Columns {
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

/** The blocks of a page's content, in order. */
export function mainBlocks(outline: Outline): readonly Block[] {
  const page = pageOf(outline);
  const trees = model.trees as unknown as Tree[];
  return settle(page, predict(trees, columnsOf(page), page.blocks.length));
}
