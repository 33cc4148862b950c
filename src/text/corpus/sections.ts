import type { ContentBlock } from '../main-text/markdown/blocks.js';
import { flat } from '../format/printable.js';

/** The blocks from one heading, or one definition's term, up to the next. */
export interface Section {
  /** The headings from the page's top one down to the section's own. The text before the first heading has none. */
  readonly headings: readonly string[];
  /** The section's own anchor, or else that of the nearest section around it that has one. */
  readonly anchor: string | undefined;
  /** The level of its heading, from 1 to 6. A term's is 7, and that of the text before the first heading is 0. */
  readonly level: number;
  readonly blocks: ContentBlock[];
}

const TERM_LEVEL = 7;

/** @param atTerms Also cut at each term that can be linked to, such as a function's signature. */
export function sectionsOf(blocks: readonly ContentBlock[], atTerms = false): Section[] {
  const sections: Section[] = [{ headings: [], anchor: undefined, level: 0, blocks: [] }];
  let path: Section[] = [];
  for (const block of blocks) {
    const start = sectionStart(block, atTerms);
    if (start) {
      path = path.filter(({ level }) => level < start.level);
      const parent = path.at(-1);
      const headings = [...(parent?.headings ?? []), flat(start.title)];
      path.push({
        headings,
        anchor: start.anchor ?? parent?.anchor,
        level: start.level,
        blocks: [],
      });
      sections.push(path.at(-1) as Section);
    }
    sections.at(-1)?.blocks.push(block);
  }
  return sections.filter((section) => section.blocks.length > 0);
}

function sectionStart(
  { text, heading, term, page }: ContentBlock,
  atTerms: boolean,
): { title: string; level: number; anchor?: string } | undefined {
  if (page) return { title: `Page ${page}`, level: 1, anchor: `page=${page}` };
  if (heading) return { title: text, ...heading };
  return atTerms && term?.anchor ? { title: text, level: TERM_LEVEL, ...term } : undefined;
}

/** The section that an anchor names, with all that is below it. */
export function blocksAt(
  blocks: readonly ContentBlock[],
  anchor: string,
): ContentBlock[] | undefined {
  const sections = sectionsOf(blocks, true);
  const start = sections.findIndex((each) => each.anchor === anchor);
  const first = sections[start];
  if (!first) return undefined;
  const after = sections.slice(start + 1);
  const end = after.findIndex(({ level }) => level <= first.level);
  const below = end < 0 ? after : after.slice(0, end);
  // Terms in a row share the definition that follows the last of them.
  const isBareTerm = first.level === TERM_LEVEL && first.blocks.length === 1;
  const shared = isBareTerm
    ? after.findIndex((each) => each.level < TERM_LEVEL || each.blocks.length > 1)
    : -1;
  const rest = after[shared]?.level === TERM_LEVEL ? after.slice(0, shared + 1) : below;
  return [first, ...rest].flatMap((section) => section.blocks);
}

/** The link to an anchor of a page. A URL that holds a route already has a fragment, and stays as it is. */
export const linkTo = (url: string, anchor: string | null | undefined): string =>
  anchor && !url.includes('#') ? `${url}#${encodeURI(anchor.replace(/\p{Cs}/gu, '\ufffd'))}` : url;

export const markdownIn = (blocks: readonly Pick<ContentBlock, 'markdown'>[]): string =>
  blocks.map((block) => block.markdown).join('\n\n');
