import type { Block, Box, Outline } from './outline.js';
import { inherit, sumUp } from './tree.js';

const STAMP =
  /^\W*(?:(?:this )?page )?(?:was )?(?:last )?(?:generated|rendered|served|built|updated|modified)\b.{0,30}\d|^(?:©|copyright\b)|^(?:页面)?(?:生成|最后更新|更新)(?:于|时间)/i;

/** Leaves out the short lines that sign a page off where it has no footer to put them in. */
function withoutStamps(blocks: readonly Block[]): readonly Block[] {
  const last = blocks.findLastIndex(({ text, box, line }) => {
    if (box.inContent || box.pre || text.length > 120) return true;
    return !STAMP.test(text) && line.tag !== 'address';
  });
  return last < 0 ? blocks : blocks.slice(0, last + 1);
}

/**
 * The blocks that can be main text: those outside navigation, site headers, sidebars, footers and
 * hidden elements. A page that has nothing else keeps them.
 */
export function withoutFurniture({ boxes, blocks }: Outline): readonly Block[] {
  const prose = sumUp(boxes, blocks, (block) => (block.box.href ? 0 : block.text.length));
  const headlines = sumUp(boxes, blocks, (block) => Number(block.line.tag === 'h1'));
  const paragraphs = sumUp(boxes, blocks, (block) => Number(block.text.length > 80));
  const holdsMain = new Set<Box>();
  for (const box of boxes.toReversed()) {
    if (box.parent && (box.landmark === 'main' || holdsMain.has(box))) holdsMain.add(box.parent);
  }

  // A missing end tag, a layout class or a script that has yet to run can wrap the whole page.
  const wrapsPage = (box: Box): boolean => {
    const share = prose(box) / (prose(boxes[0]) || 1);
    if (share < 0.5) return false;
    if (holdsMain.has(box) || (!box.isClosed && paragraphs(box) > 0)) return true;
    if (box.landmark === 'hidden') return share > 0.8 && paragraphs(box) > 2;
    return headlines(box) > 0 && headlines(box) === headlines(boxes[0]) && paragraphs(box) > 2;
  };
  const outside = (isOut: (box: Box) => boolean): readonly Block[] => {
    const out = inherit(boxes, (box, above) => above || Number(isOut(box) && !wrapsPage(box)));
    return blocks.filter((block) => !out(block.box));
  };

  const content = outside(({ landmark }) => landmark === 'furniture' || landmark === 'hidden');
  if (content.length > 0) return withoutStamps(content);
  const visible = outside((box) => box.landmark === 'hidden' || /\bfooter\b/.test(box.label));
  return visible.length > 0 ? visible : outside((box) => box.landmark === 'hidden');
}
