import type { Box } from '../box.js';
import type { Block, Outline } from '../outline.js';
import { groupAdjacent } from '../spans.js';
import { textOfBlocks, type Place } from '../tables.js';
import { HEADING } from '../tags.js';
import { destination } from './escape.js';
import { leavesOf, withKind, type Leaf } from './leaves.js';
import { Nesting } from './nesting.js';

/** A top-level part of a page's Markdown. Joined by blank lines, the parts are the whole. */
export interface ContentBlock {
  /** On the first block of each page of a PDF: its number. */
  readonly page?: number;
  readonly markdown: string;
  readonly text: string;
  /** The anchor is the id that a link to the heading would use, not percent-encoded. */
  readonly heading?: { readonly level: number; readonly anchor?: string };
  /** Marks a definition's term. */
  readonly term?: { readonly anchor?: string };
}

// A longer list is given an item at a time, so that it can be cut between them.
const LONG_LIST = 1000;

/** A top-level leaf, quote or list item. */
interface Part {
  markdown: string;
  readonly leaves: Leaf[];
  readonly nest: Box | undefined;
}

function roleOf({ line, anchor }: Block): Pick<ContentBlock, 'heading' | 'term'> {
  const link = anchor ? { anchor } : {};
  if (HEADING.has(line.tag)) return { heading: { level: Number(line.tag[1]), ...link } };
  return line.tag === 'dt' || (line.line?.tag === 'dt' && anchor) ? { term: link } : {};
}

const indented = (markdown: string, first: string, rest: string): string =>
  first + markdown.replace(/\n(?=(\n)?)/g, (_, blank) => `\n${blank ? rest.trimEnd() : rest}`);

/** Sets each leaf in the list items and quotes around it. */
function partsOf(leaves: readonly Leaf[], nesting: Nesting): Part[] {
  const parts: Part[] = [];
  const markers = new Map<Box, string>();
  let before: Box[] = [];
  let leafBefore: Leaf | undefined;

  const markerOf = (nest: Box, sibling: Box | undefined): string => {
    if (nest.tag !== 'li') return '> ';
    const number = nesting.numberOf(nest);
    const [usual, other] = number === undefined ? ['-', '+'] : ['.', ')'];
    const last = sibling?.tag === 'li' ? markers.get(sibling)?.at(-2) : undefined;
    // Two lists in a row get different markers, or Markdown would read them as one.
    const isSameList = nesting.listAround(sibling) === nesting.listAround(nest);
    const sign = last === (isSameList ? other : usual) ? other : usual;
    return `${number ?? ''}${sign} `;
  };
  const indentOf = (nests: readonly Box[]): string =>
    nests
      .map((nest) => (nest.tag === 'li' ? ' '.repeat(markers.get(nest)?.length ?? 0) : '> '))
      .join('');

  for (const leaf of leaves) {
    const nests = nesting.around(leaf.box);
    let shared = 0;
    while (shared < nests.length && nests[shared] === before[shared]) shared++;
    const [opened, sibling] = [nests[shared], before[shared]];
    let { markdown } = leaf;
    for (let level = shared; level < nests.length; level++) {
      markers.set(nests[level]!, markerOf(nests[level]!, level === shared ? sibling : undefined));
    }
    for (const nest of nests.slice(shared).toReversed()) {
      if (nest.tag !== 'li') markdown = withKind(markdown, leaf, nest);
      markdown = indented(markdown, markers.get(nest) ?? '', indentOf([nest]));
    }
    const indent = indentOf(nests.slice(0, shared));
    const part = shared > 0 ? parts.at(-1) : undefined;
    if (part) {
      // Only a list that starts at 1 may follow a line of text at once.
      const isTight =
        opened?.tag === 'li' &&
        (sibling
          ? sibling.tag === 'li' && nesting.listAround(sibling) === nesting.listAround(opened)
          : leafBefore?.blocks[0].line.tag === 'li' && (nesting.numberOf(opened) ?? 1) === 1);
      part.markdown += `\n${isTight ? '' : `${indent.trimEnd()}\n`}${indented(markdown, indent, indent)}`;
      part.leaves.push(leaf);
    } else parts.push({ markdown, leaves: [leaf], nest: opened });
    [before, leafBefore] = [nests, leaf];
  }
  return parts;
}

/** The chosen blocks as Markdown. Links are resolved against `url`. */
export function markdownOf(
  { boxes, meta }: Outline,
  blocks: readonly Block[],
  places: ReadonlyMap<Block, Place>,
  url: string,
): ContentBlock[] {
  const base = destination(meta.get('base') ?? '', url) ?? url;
  const nesting = new Nesting(boxes, blocks);
  const parts = partsOf(leavesOf(blocks, places, base), nesting);
  const lists = groupAdjacent(parts, (part) =>
    part.nest?.tag === 'li' ? (nesting.listAround(part.nest) ?? part.nest.parent) : part,
  );
  return lists
    .flatMap((items) => {
      const length = items.reduce((sum, { markdown }) => sum + markdown.length, 0);
      return length > LONG_LIST ? items.map((item): [Part] => [item]) : [items];
    })
    .map((items): ContentBlock => {
      const inside = items.flatMap(({ leaves }) => leaves.flatMap((leaf) => leaf.blocks));
      return {
        markdown: items.map(({ markdown }) => markdown).join('\n'),
        text: textOfBlocks(inside, places),
        ...(!items[0].nest && inside.length === 1 && roleOf(inside[0]!)),
      };
    });
}
