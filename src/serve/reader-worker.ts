import { decodeHTML } from 'entities/decode';
import type { Literal, Nodes, Root } from 'mdast';
import { duplicatesOf } from '../analysis/duplicates/duplicates.js';
import { savedContent, sectionAt } from '../analysis/saved-content.js';
import { locate, marksIn, placedTerms } from '../analysis/search/marks.js';
import { countEach } from '../group-by.js';
import { openReadOnly } from '../store/read-only.js';
import type { SavedFile, SavedPages } from '../store/saved-pages.js';
import { cutBlock, packed } from '../text/corpus/cut.js';
import { sectionsOf, type Section } from '../text/corpus/sections.js';
import { parseMarkdown, definitionsIn } from '../text/format/markdown.js';
import { scanTags } from '../text/html/tokenizer.js';
import type { Span } from '../text/search/snippet.js';
import { termsOf } from '../text/tokens.js';
import { offer } from '../threads.js';
import { anchorsOf } from '../web/html/labels.js';
import { PdfReader } from '../web/pdf/pdf-reader.js';

// A large page takes long to read, and to compare with all others, so this is done on a thread of its own.

interface ReaderJob {
  readonly saved: SavedPages;
  readonly copy: SavedFile;
  /** Where a link leads. */
  readonly anchor: string | undefined;
  /** The words there, such as a hit's snippet. */
  readonly passage: string | undefined;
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

/** The `data` of a node that holds text. */
export interface Marks {
  readonly spans: readonly Span[];
  /** The offset that the link leads to, if it is in this node. */
  readonly spot: number | undefined;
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
const PASSAGE_SIZE = 200;

const pdfs = new PdfReader();

/** A section, or a stretch of one that is too long for a part. */
interface Piece {
  readonly section: Section;
  readonly text: string;
}

/** Reads the part of a page that holds the piece numbered `from`, or if that is 0, the part that holds the target. */
async function read({ saved, copy, anchor, mark, from, ...job }: ReaderJob): Promise<PagePart> {
  const content = await savedContent(saved, copy, pdfs);
  const pieces = sectionsOf(content.blocks, true).flatMap(piecesOf);
  const starts = partStarts(pieces);
  const named = anchor && sectionAt(content, anchor)?.anchor;
  // An anchor that starts no section, such as a footnote's, is found by the words that follow it.
  const passage =
    job.passage ?? (anchor && anchor !== named ? textAfter(content.html, anchor) : '');
  const target = anchor || passage ? pieceWith(pieces, named, passage) : undefined;
  const wanted = from || (target ? pieces.indexOf(target) : 0);
  const part = Math.max(
    0,
    starts.findLastIndex((start) => start <= wanted),
  );
  const shown = pieces.slice(starts[part], starts[part + 1]);
  const trees = parseTogether(shown.map(({ text }) => text));
  for (const [at, tree] of trees.entries()) markUp(tree, mark, shown[at] === target ? passage : '');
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

function textAfter(html: string, id: string): string {
  let text: string | undefined;
  scanTags(html, {
    onTag(tag) {
      if (!tag.closing && anchorsOf(tag).includes(id)) text ??= '';
    },
    onText(start, end) {
      if (text !== undefined && text.length < PASSAGE_SIZE)
        text = `${text} ${decodeHTML(html.slice(start, end))}`.replace(/\s+/g, ' ');
    },
  });
  return text?.slice(0, PASSAGE_SIZE) ?? '';
}

/** A section without an anchor of its own has that of the one above, so only its words tell it apart. */
function pieceWith(
  pieces: readonly Piece[],
  anchor: string | undefined,
  passage: string,
): Piece | undefined {
  let [best, most]: [Piece | undefined, number] = [undefined, 0];
  for (const piece of pieces) {
    const shown = passage && piece.text.replace(/\]\([^\s()]*\)/g, '');
    const { votes } = locate(termsOf(shown), passage);
    const score = piece.section.anchor === anchor ? 2 * votes + 1 : votes;
    if (score > most) [best, most] = [piece, score];
  }
  return best;
}

/** Where a passage starts, or if it has marks, the rarest of them: a common word may be on every line. */
function spotOf(text: string, marks: readonly Span[], passage: string): number {
  const { terms, spans } = placedTerms(text);
  const { at, votes } = locate(terms, passage);
  const start = votes > 0 ? spans[at]![0] : Infinity;
  const wordsOf = (span: Span): string => text.slice(...span).toLowerCase();
  const counts = countEach(marks.map(wordsOf));
  const later = marks.filter(([, end]) => end > start);
  const [rarest = later[0] ?? marks[0]] = later
    .filter(([from]) => from < start + 2 * passage.length)
    .sort((a, b) => counts.get(wordsOf(a))! - counts.get(wordsOf(b))!);
  return rarest?.[0] ?? start;
}

const INLINE = new Set(['emphasis', 'strong', 'delete', 'link', 'linkReference']);

/** Gives each node of text its `Marks`. The tree is read as one text, since a phrase may cross a link or code. */
function markUp(tree: Root, mark: string, passage: string): void {
  if (!mark && !passage) return;
  const leaves: [node: Literal, start: number][] = [];
  let text = '';
  (function gather(node: Nodes): void {
    if (node.type === 'text' || node.type === 'inlineCode' || node.type === 'code') {
      leaves.push([node, text.length]);
      text += node.value;
    }
    if ('children' in node) node.children.forEach(gather);
    const isInline =
      INLINE.has(node.type) || (node.type !== 'code' && 'value' in node && node.value !== '<br>');
    if (!isInline) text += '\n';
  })(tree);

  const marks = marksIn(text, mark);
  const spot = passage ? spotOf(text, marks, passage) : Infinity;
  let next = 0;
  for (const [node, start] of leaves) {
    const end = start + node.value.length;
    const own: Span[] = [];
    for (let span; (span = marks[next]) && span[0] < end; next++) {
      if (span[1] > start)
        own.push([Math.max(span[0], start) - start, Math.min(span[1], end) - start]);
      if (span[1] > end) break;
    }
    const isHere = spot >= start && spot < end;
    node.data = { spans: own, spot: isHere ? spot - start : undefined } satisfies Marks;
  }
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

async function titleOf({ saved, copy }: Pick<ReaderJob, 'saved' | 'copy'>): Promise<string> {
  return (await savedContent(saved, copy, pdfs)).title;
}

function duplicates({ library, id }: { library: string; id: number }): number[] {
  const db = openReadOnly(library);
  try {
    return duplicatesOf(db, id);
  } finally {
    db.close();
  }
}

export const jobs = offer({ read, titleOf, duplicates });
