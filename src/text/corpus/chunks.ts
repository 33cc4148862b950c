import { createHash } from 'node:crypto';
import type { ContentBlock } from '../main-text/markdown/blocks.js';
import { cutBlock, packed } from './cut.js';
import { linkTo, sectionsOf } from './sections.js';

export interface Chunk {
  readonly id: string;
  readonly url: string;
  readonly title: string;
  readonly headings: readonly string[];
  readonly markdown: string;
  readonly hash: string;
}

export const CHUNK_SIZE = 2000;

export const textHash = (text: string): string =>
  createHash('sha256').update(text).digest('hex').slice(0, 32);

/** Cuts a page at its headings, and a long section between its blocks. */
export function* chunksOfPage(
  { url, title }: Pick<Chunk, 'url' | 'title'>,
  blocks: readonly ContentBlock[],
  size: number,
): Iterable<Chunk> {
  const nameOf = sectionNamer();
  const sections = sectionsOf(blocks);
  let lead: ContentBlock[] = [];
  for (const [at, section] of sections.entries()) {
    const { headings, anchor, level } = section;
    const name = nameOf(headings);
    const own = [...lead, ...section.blocks];
    // A heading with nothing under it but another is no use alone.
    lead =
      level > 0 && section.blocks.length === 1 && (sections[at + 1]?.level ?? 0) > level ? own : [];
    if (lead.length > 0) continue;
    const pieces = packed(
      own.flatMap((block) => cutBlock(block.markdown, size)),
      size,
      '\n\n',
    );
    for (const [number, markdown] of pieces.entries()) {
      const id = textHash(JSON.stringify([url, name, number]));
      yield { id, url: linkTo(url, anchor), title, headings, markdown, hash: textHash(markdown) };
    }
  }
}

/**
 * Names a section by as little as tells it from those before it: its heading, then the one above, then
 * a number. So an edit elsewhere leaves the name alone. Anchors would not do, as generators number them.
 */
function sectionNamer(): (headings: readonly string[]) => string {
  const uses = new Map<string, number>();
  return (headings) => {
    const own = headings.at(-1) ?? '';
    const name = uses.has(own) ? `${headings.at(-2) ?? ''}\n${own}` : own;
    const earlier = uses.get(name) ?? 0;
    uses.set(name, earlier + 1);
    return `${name}\n${earlier}`;
  };
}
