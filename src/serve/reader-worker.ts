import type { Root } from 'mdast';
import { savedContent } from '../library/analysis/saved-content.js';
import { sectionAt } from '../library/analysis/section-at.js';
import type { SavedFile, SavedPages } from '../store/saved-pages.js';
import { markdownIn, sectionsOf, type Section } from '../text/corpus/sections.js';
import { parseMarkdown } from '../text/format/markdown.js';
import { cutEnd } from '../text/format/printable.js';

// A large page takes long to read, so this is done on a thread of its own.

/** Where in a page a link leads. */
interface Target {
  readonly anchor: string | undefined;
  /** A long one may be cut short, as `cutEnd` does it. */
  readonly heading: string | undefined;
}

export interface ReadingJob {
  readonly saved: SavedPages;
  readonly copy: SavedFile;
  readonly target: Target;
  readonly from: number;
}

interface ReadSection {
  readonly anchor: string | undefined;
  readonly isTarget: boolean;
  /** It starts with a term that it defines, which Markdown has no sign for. */
  readonly isDefinition: boolean;
  readonly markdown: Root;
}

export interface Reading {
  /** Those of one part of the page. */
  readonly sections: readonly ReadSection[];
  /** The number of the first section of each part, and the place among them of the part that is given. */
  readonly starts: readonly number[];
  readonly part: number;
}

/** In characters of Markdown. A browser is slow to lay out more at once. */
const PART_SIZE = 300_000;
const BLANK_LINE = '\n\n';

/** The part of a page that holds the target, or else the section whose number is `from`. */
export function read(job: ReadingJob): Reading {
  const { anchor, heading } = job.target;
  const content = savedContent(job.saved, job.copy);
  const all = sectionsOf(content.blocks, true);
  const texts = all.map(({ blocks }) => markdownIn(blocks));
  const starts: number[] = [];
  let size = Infinity;
  for (const [at, { length }] of texts.entries()) {
    if ((size += length) <= PART_SIZE) continue;
    starts.push(at);
    size = length;
  }
  const target = placeOf(all, anchor && sectionAt(content, anchor)?.anchor, heading);
  const part = Math.max(
    0,
    starts.findLastIndex((start) => start <= (job.from || target)),
  );
  const first = starts[part] ?? 0;
  const trees = parseTogether(texts.slice(first, starts[part + 1]));
  const sections = all.slice(first, starts[part + 1]).map((section, at) => ({
    anchor: section.anchor,
    isTarget: first + at === target,
    isDefinition: section.blocks[0]?.term !== undefined,
    markdown: trees[at]!,
  }));
  return { sections, starts, part };
}

/** A section without an anchor of its own has that of the one above, and only its heading tells them apart. */
function placeOf(all: readonly Section[], anchor: string | undefined, heading = ''): number {
  const named = all.findIndex(
    (each) =>
      each.anchor === anchor &&
      heading !== '' &&
      cutEnd(each.headings.at(-1) ?? '', heading.length) === heading,
  );
  return named >= 0 || !anchor ? named : all.findIndex((each) => each.anchor === anchor);
}

/** One tree for each text. They are parsed as one, since a link may refer to a definition in any of them. */
function parseTogether(texts: readonly string[]): Root[] {
  const nodes = parseMarkdown(texts.join(BLANK_LINE)).children.toReversed();
  let end = 0;
  return texts.map(({ length }) => {
    end += length + BLANK_LINE.length;
    const children: Root['children'] = [];
    while ((nodes.at(-1)?.position?.start.offset ?? end) < end) children.push(nodes.pop()!);
    return { type: 'root', children };
  });
}
