import { hash } from 'node:crypto';
import type { ContentBlock } from '../main-text/markdown/blocks.js';
import { cutBlock, packed } from './cut.js';
import { linkTo, sectionsOf, type Section } from './sections.js';

export interface Chunk {
  readonly id: string;
  readonly url: string;
  readonly title: string;
  readonly headings: readonly string[];
  readonly markdown: string;
  readonly hash: string;
}

export const CHUNK_SIZE = 2000;
const OPENING = 40;

export const textHash = (text: string): string => hash('sha256', text).slice(0, 32);

/** Cuts a page at its headings, and a long section between its blocks. */
export function* chunksOfPage(
  { url, title }: Pick<Chunk, 'url' | 'title'>,
  blocks: readonly ContentBlock[],
  size: number,
): Iterable<Chunk> {
  const nameOf = sectionNamer();
  const numbered = numberer();
  const sections = sectionsOf(blocks);
  let lead: ContentBlock[] = [];
  for (const [at, section] of sections.entries()) {
    const { headings, anchor, level } = section;
    const name = nameOf(section);
    const own = [...lead, ...section.blocks];
    // A heading that is followed at once by a subheading is no chunk by itself, so it leads the next.
    lead =
      level > 0 && section.blocks.length === 1 && (sections[at + 1]?.level ?? 0) > level ? own : [];
    if (lead.length > 0) continue;
    const pieces = packed(
      own.flatMap((block) => cutBlock(block.markdown, size)),
      size,
      '\n\n',
    );
    for (const [place, markdown] of pieces.entries()) {
      // A later piece's id comes from its first words, since its number changes when text is added above it.
      const opening = place === 0 ? '' : markdown.slice(0, OPENING);
      const id = textHash(numbered(JSON.stringify([url, name, opening])));
      yield { id, url: linkTo(url, anchor), title, headings, markdown, hash: textHash(markdown) };
    }
  }
}

/** Tells equal names apart by how many came before. */
function numberer(): (name: string) => string {
  const uses = new Map<string, number>();
  return (name) => {
    const earlier = uses.get(name) ?? 0;
    uses.set(name, earlier + 1);
    return `${name}\n${earlier}`;
  };
}

/**
 * Names a section by its heading path, so that another "Example" elsewhere leaves the name alone. The
 * page's headline is left out, as it is reworded or holds a version. Anchors would not do, as
 * generators number them.
 */
function sectionNamer(): (section: Section) => string {
  const numbered = numberer();
  let headline: string | undefined;
  return ({ headings, level }) => {
    if (level === 1) headline ??= headings[0];
    const path = headings.length > 1 && headings[0] === headline ? headings.slice(1) : headings;
    return numbered(path.join('\n'));
  };
}
