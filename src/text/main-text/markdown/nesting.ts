import type { Box } from '../box.js';
import { CALLOUT } from '../conventions/convention.js';
import type { Block } from '../outline.js';
import { inherit, nearest, sumUp } from '../per-box.js';
import { HEADING, LIST } from '../tags.js';
import { groupBy } from '../../../group-by.js';

// Past this, lists and quotes are not indented further.
const MAX_NESTING = 10;

const isQuote = (box: Box): boolean => box.tag === 'blockquote' || box.attributes.has(CALLOUT);

/** The list items and quotes around the blocks of a page, and the markers that they take. */
export class Nesting {
  /** The innermost item or quote that an element is or lies in. */
  private readonly nestAround: (box: Box | undefined) => Box | undefined;
  readonly listAround: (box: Box | undefined) => Box | undefined;
  private readonly numbers = new Map<Box, number>();

  constructor(boxes: readonly Box[], blocks: readonly Block[]) {
    this.listAround = nearest(boxes, (box) => LIST.has(box.tag));
    const count = sumUp(boxes, blocks, () => 1);
    const headlines = sumUp(boxes, blocks, ({ line }) => +(line.tag === 'h1'));
    const sections = sumUp(
      boxes,
      blocks,
      ({ line }) =>
        +(HEADING.has(line.tag) && /^(?:section|article)$/.test(line.parent?.tag ?? '')),
    );
    // An item that holds sections, or anything that holds the whole page, is only layout.
    const isLayout = (box: Box): boolean =>
      (box.tag === 'li' && sections(box) > 0) ||
      (count(box) === blocks.length && count(box) > 1 && headlines(box) > 0);
    const lastItems = new Map<Box | undefined, Box>();
    const levels = new Uint8Array(boxes.length);
    const nests = inherit(boxes, (box, above) => {
      // A list straight inside a list is shown as part of the item before it.
      const isStray = LIST.has(box.tag) && LIST.has(box.parent?.tag ?? '');
      const outer = isStray ? (lastItems.get(box.parent)?.index ?? above) : above;
      const level = levels[outer] ?? 0;
      if (box.pre && box.pre !== box) return outer;
      if (!(box.tag === 'li' || isQuote(box)) || level >= MAX_NESTING || isLayout(box))
        return outer;
      if (box.tag === 'li') lastItems.set(box.parent, box);
      levels[box.index] = level + 1;
      return box.index;
    });
    this.nestAround = (box) => (nests(box) ? boxes[nests(box)] : undefined);
    this.numberItems(boxes);
  }

  /** Outermost first. */
  around(box: Box): Box[] {
    const nests: Box[] = [];
    for (let nest = this.nestAround(box); nest; nest = this.nestAround(nest.parent)) {
      nests.unshift(nest);
    }
    return nests;
  }

  /** Undefined for an item of a list without numbers. */
  numberOf(item: Box): number | undefined {
    return this.numbers.get(item);
  }

  private numberItems(boxes: readonly Box[]): void {
    const numbered = boxes.filter((box) => box.tag === 'li' && this.listAround(box)?.tag === 'ol');
    const lists = groupBy(numbered, (box) => this.listAround(box)!);
    const stated = ({ attributes }: Box, name: string): number | undefined =>
      /^\d{1,8}$/.test(attributes.get(name) ?? '') ? Number(attributes.get(name)) : undefined;
    for (const [list, items] of lists) {
      const step = list.attributes.has('reversed') ? -1 : 1;
      let number = stated(list, 'start') ?? (step < 0 ? items.length : 1);
      for (const item of items) {
        number = stated(item, 'value') ?? number;
        this.numbers.set(item, Math.max(0, number));
        number += step;
      }
    }
  }
}
