import { withoutFurniture } from './furniture.js';
import type { Block, Outline } from './outline.js';

export function mainBlocks(outline: Outline): readonly Block[] {
  return withoutFurniture(outline);
}
