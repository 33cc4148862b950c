import type { Root } from 'mdast';
import { savedContent, sectionAt } from '../analysis/saved-content.js';
import type { SavedFile, SavedPages } from '../store/saved-pages.js';
import { cutBlock, packed } from '../text/corpus/cut.js';
import { sectionsOf, type Section } from '../text/corpus/sections.js';
import { parseMarkdown, definitionsIn } from '../text/format/markdown.js';
import { cutEnd } from '../text/format/printable.js';
import { parseQuery } from '../text/search/query.js';
import { highlighter } from '../text/search/snippet.js';
import { offer } from '../threads.js';
import { PdfReader } from '../web/pdf/pdf-reader.js';

// A large page takes long to read, so this is done on a thread of its own.

interface ReaderJob {
  readonly saved: SavedPages;
  readonly copy: SavedFile;
  /** With `heading`, the section that a link leads to. A long heading may have been shortened by `cutEnd`. */
  readonly anchor: string | undefined;
  readonly heading: string | undefined;
  /** A query for the words that are marked. */
  readonly mark: string;
  readonly from: number;
}

interface ReadSection {
  readonly anchor: string | undefined;
  readonly isTarget: boolean;
  /** It starts with a term that it defines, which Markdown has no sign for. */
  readonly isDefinition: boolean;
  readonly markdown: Root;
}

export interface PagePart {
  /** A long page is shown in parts. These are the sections of one part. */
  readonly sections: readonly ReadSection[];
  readonly definitions: ReadonlyMap<string, string>;
  /** The number of the first piece of each part. */
  readonly starts: readonly number[];
  /** The index in `starts` of this part. */
  readonly part: number;
}

/** The most characters of Markdown in a part. A browser is slow to lay out more at once. */
const PART_SIZE = 300_000;
const BLANK_LINE = '\n\n';

const pdfs = new PdfReader();

/** A section, or a stretch of one that is too long for a part. */
interface Piece {
  readonly section: Section;
  readonly text: string;
}

/** Reads the part of a page that holds the piece numbered `from`, or if that is 0, the part that holds the target. */
async function read({ saved, copy, anchor, heading, mark, from }: ReaderJob): Promise<PagePart> {
  const content = await savedContent(saved, copy, pdfs);
  const all = sectionsOf(content.blocks, true);
  const pieces = all.flatMap(piecesOf);
  const starts = partStarts(pieces);
  const place = placeOf(all, anchor && sectionAt(content, anchor)?.anchor, heading);
  // A hit before the first heading has neither anchor nor heading.
  const named = all[mark ? Math.max(0, place) : place];
  const target = bestMatch(
    pieces.filter(({ section }) => section === named),
    mark,
  );
  const wanted = from || (target ? pieces.indexOf(target) : 0);
  const part = Math.max(
    0,
    starts.findLastIndex((start) => start <= wanted),
  );
  const shown = pieces.slice(starts[part], starts[part + 1]);
  const trees = parseTogether(shown.map(({ text }) => text));
  const sections = shown.map((piece, at) => ({
    anchor: piece.section.anchor,
    isTarget: piece === target,
    isDefinition: piece.section.blocks[0]?.term !== undefined,
    markdown: trees[at]!,
  }));
  const definitions = definitionsIn(trees.flatMap(({ children }) => children));
  return { sections, definitions, starts, part };
}

function piecesOf(section: Section): Piece[] {
  const blocks = section.blocks.flatMap(({ markdown }) => cutBlock(markdown, PART_SIZE));
  return packed(blocks, PART_SIZE, BLANK_LINE).map((text) => ({ section, text }));
}

/** Fills each part with as many pieces as fit, and gives the number of each part's first piece. */
function partStarts(pieces: readonly Piece[]): number[] {
  const starts: number[] = [];
  let size = Infinity;
  for (const [at, { text }] of pieces.entries()) {
    if ((size += text.length) <= PART_SIZE) continue;
    starts.push(at);
    size = text.length;
  }
  return starts;
}

/** The first of the pieces with the most of the marked words. */
function bestMatch(pieces: readonly Piece[], mark: string): Piece | undefined {
  const highlightsIn = highlighter(parseQuery(mark).wanted.flat());
  const counts = pieces.map(
    ({ text }) => new Set(highlightsIn(text).map((span) => text.slice(...span).toLowerCase())).size,
  );
  return pieces[counts.indexOf(Math.max(...counts))];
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

export const jobs = offer({ read });
