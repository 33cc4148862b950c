import { MARK, type Box } from '../box.js';
import { collapse } from '../element.js';
import { linesOf, type Span } from '../spans.js';
import { destination, escapeFormula, escapeLineStart, escapeText, fenceFor } from './escape.js';

const LINK = 64;
/** Of marks that cover the same words, the first goes outside. Code can hold no other. */
const NESTING = [MARK.sup, MARK.sub, MARK.del, LINK, MARK.strong, MARK.em];
const TAG: Readonly<Record<number, string>> = {
  [MARK.sup]: 'sup',
  [MARK.sub]: 'sub',
  [MARK.del]: 'del',
  [MARK.strong]: 'strong',
  [MARK.em]: 'em',
};
const EMPHASIS = MARK.strong | MARK.em;
const ATOM = /^(?:img|math|checkbox)$/;
const PUNCTUATION = /[\p{P}$+<=>^`|~]/u;
// Versions of CommonMark differ on whether a symbol is punctuation, so neither is relied on.
const MAYBE_PUNCTUATION = /[\p{P}\p{S}\p{Cs}]/u;
const BARE_ADDRESS = /(?:https?:\/\/|www\.)\S*$/i;

/** Words under the same marks, one space, or an image, formula or task box. */
interface Piece {
  text: string;
  marks: number;
  url: string | undefined;
  readonly atom: Box | undefined;
}

function piecesOf(line: readonly Span[], base: string, ignored: number): Piece[] {
  const pieces: Piece[] = [];
  let isSpaced = false;
  let href: string | undefined;
  let url: string | undefined;
  for (const { text, box } of line) {
    const atom = ATOM.test(box.tag) ? box : undefined;
    const words = box.tag === 'img' ? imageMarkdown(box, base) : collapse(text);
    if (box.tag !== 'img' && /^[\s\u200b]/.test(text)) isSpaced = true;
    if (!words) continue;
    if (box.href !== href) url = destination((href = box.href), base);
    const marks = (box.marks & ~ignored & ~(atom ? MARK.code : 0)) | (url ? LINK : 0);
    const last = pieces.at(-1);
    if (last && !atom && !last.atom && last.marks === marks && last.url === url) {
      last.text += isSpaced ? ` ${words}` : words;
    } else {
      // A space has only the marks of both its neighbours, as marks must touch their words.
      if (last && isSpaced) {
        const shared = last.marks & marks & ~MARK.code & ~(last.url === url ? 0 : LINK);
        pieces.push({ text: ' ', marks: shared, url, atom: undefined });
      }
      pieces.push({ text: words, marks, url, atom });
    }
    isSpaced = box.tag !== 'img' && /[\s\u200b]/.test(text.slice(-1));
  }
  return pieces;
}

function imageMarkdown({ attributes }: Box, base: string): string {
  const source = destination(attributes.get('src') || undefined, base) ?? '';
  const alt = escapeText(collapse(attributes.get('alt') ?? ''));
  return source || alt ? `![${alt}](${source})` : '';
}

function pieceMarkdown({ text, marks, atom }: Piece, escapesDollars: boolean): string {
  if (atom) return atom.tag === 'math' ? escapeFormula(text) : text;
  if (marks & MARK.code) {
    // In a table, no way of writing these two in a code span is read alike by all parsers.
    if (text.includes('\\|')) return `<code>${escapeText(text)}</code>`;
    const fence = fenceFor(text, 1);
    return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
  }
  return escapesDollars ? escapeText(text).replaceAll('$', '\\$') : escapeText(text);
}

/** Whether a delimiter between these characters opens, or closes, what lies on its inner side. */
function flanks(outer: string, inner: string, sign: string): boolean {
  if (outer === sign || inner === sign) return false;
  if (outer === '' || outer === ' ' || PUNCTUATION.test(outer)) return true;
  return sign !== '_' && !MAYBE_PUNCTUATION.test(inner);
}

/** Markdown's delimiters where a parser would take them as such, and HTML's tags elsewhere. */
function marked(inner: string, mark: number, open: number, before: string, after: string): string {
  const sign = mark === MARK.del ? '~' : open & EMPHASIS ? '_' : '*';
  const fits =
    mark & (EMPHASIS | MARK.del) &&
    flanks(before, inner.charAt(0), sign) &&
    flanks(after, inner.slice(-1), sign);
  if (!fits) return `<${TAG[mark]}>${inner}</${TAG[mark]}>`;
  const delimiter = mark === MARK.em ? sign : sign + sign;
  return delimiter + inner + delimiter;
}

/** The mark of a piece that runs on furthest, and the place of the first piece without it. */
function widestMark(pieces: readonly Piece[], at: number, open: number): [number, number] {
  const { text, url } = pieces[at]!;
  const marks = text === ' ' ? 0 : pieces[at]!.marks;
  let widest: [number, number] = [0, at + 1];
  for (const mark of marks & ~open & ~MARK.code ? NESTING : []) {
    if (!(marks & ~open & mark)) continue;
    let end = at + 1;
    while ((pieces[end]?.marks ?? 0) & mark && (mark !== LINK || pieces[end]?.url === url)) end++;
    if (pieces[end - 1]?.text === ' ') end--;
    if (!widest[0] || end > widest[1]) widest = [mark, end];
  }
  return widest;
}

/** The first character of a piece. Whatever marks it has, they start with punctuation. */
const firstCharacterOf = ({ text, marks, atom }: Piece, open: number): string =>
  text !== ' ' && (marks & ~open || atom) ? '<' : text.charAt(0);

function written(pieces: readonly Piece[], open: number, escapesDollars: boolean): string {
  const parts: string[] = [];
  for (let at = 0; at < pieces.length;) {
    const piece = pieces[at]!;
    const [mark, end] = widestMark(pieces, at, open);
    const before = parts.at(-1) ?? '';
    let part = mark
      ? written(pieces.slice(at, end), open | mark, escapesDollars)
      : pieceMarkdown(piece, escapesDollars);
    if (mark === LINK) part = `[${part}](${piece.url})`;
    else if (mark) {
      const next = pieces[end];
      const after = !next ? '' : firstCharacterOf(next, open);
      part = marked(part, mark, open, before.slice(-1), after);
    }
    if (part.startsWith('[') && before.endsWith('!')) parts.push(`${parts.pop()?.slice(0, -1)}\\!`);
    // A bare address would run on into the markup after it, up to a space or a tag.
    else if (
      pieces[at - 1]?.marks === open &&
      !pieces[at - 1]?.atom &&
      !(open & LINK) &&
      /^[`[!*_~]/.test(part)
    ) {
      if (BARE_ADDRESS.test(before.slice(before.lastIndexOf(' ') + 1))) parts.push('<!---->');
    }
    parts.push(part);
    at = end;
  }
  return parts.join('');
}

/**
 * A block's lines, with links, images, emphasis and code, and all other text escaped. The `ignored`
 * marks are those that the block's place already implies.
 */
export function inlineMarkdown(spans: readonly Span[], base: string, ignored = 0): string[] {
  // Two dollar signs could be taken for a formula.
  let dollars = 0;
  for (const { text } of spans) if (text.includes('$')) dollars += text.split('$').length - 1;
  return linesOf(spans)
    .map((line) => escapeLineStart(written(piecesOf(line, base, ignored), 0, dollars > 1)))
    .filter(Boolean);
}
