import { blockFeatures, contextFeatures, type Features } from './features.js';
import { withoutFurniture } from './furniture.js';
import { measure, type Measured, type Page } from './measure.js';
import { MODEL } from './model.js';
import type { Block, Outline } from './outline.js';
import { settle } from './settle.js';
import { predict, type Columns } from './trees.js';

export const pageOf = (outline: Outline): Page => measure(outline, withoutFurniture(outline));

function columnsOf(features: Features, blocks: readonly Measured[]): Columns {
  const values = new Float32Array(Object.keys(features).length * blocks.length);
  return new Map(
    Object.entries(features).map(([name, feature], index) => {
      const column = values.subarray(index * blocks.length, (index + 1) * blocks.length);
      for (const block of blocks) column[block.at] = feature(block);
      return [name, column];
    }),
  );
}

export const firstColumns = (page: Page): Columns => columnsOf(blockFeatures(page), page.blocks);

export function secondColumns(page: Page, first: Columns, chances: Float64Array): Columns {
  const features = contextFeatures(page, ({ at }) => chances[at] ?? 0);
  return new Map([...first, ...columnsOf(features, page.blocks)]);
}

/** The blocks of a page's content, in order. */
export function mainBlocks(outline: Outline): readonly Block[] {
  const page = pageOf(outline);
  const { length } = page.blocks;
  const first = firstColumns(page);
  const second = secondColumns(page, first, predict(MODEL.first, first, length));
  return settle(page, predict(MODEL.second, second, length));
}
