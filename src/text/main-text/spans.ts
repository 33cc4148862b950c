import { MARK, type Box } from './box.js';
import { collapse } from './element.js';

/** A piece of text as it is written, or an image, with the element that it lies in. */
export interface Span {
  readonly text: string;
  readonly box: Box;
}

/** Groups neighbours that have the same key. */
export function groupAdjacent<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && keyOf(run[0]) === keyOf(item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

function joined(spans: readonly Span[]): string {
  let text = '';
  for (const span of spans) text += span.text;
  return text;
}

/** Marks must touch the words that they enclose, so the spaces stay outside. */
function around(text: string, mark: (words: string) => string): string {
  const words = text.trim();
  return words ? text.replace(words, () => mark(words)) : text;
}

// Ordinals, trade marks and note signs mean the same without being raised, so they get no `^`.
const LEVEL = /^(?:st|nd|rd|th|er|re|ème|TM|[^\p{L}\p{N}]+|\[.*\])$/u;
const script = (sign: string, words: string): string =>
  /^[-−+]?[\p{L}\p{N}.]+$/u.test(words) || /^\(.*\)$/.test(words)
    ? sign + words
    : `${sign}(${words})`;

function withScripts(spans: readonly Span[]): string {
  let before = '';
  return groupAdjacent(spans, ({ box }) => box.marks & (MARK.sup | MARK.sub))
    .map((run) => {
      const { marks } = run[0].box;
      const followsDigit = /\d/.test(before.slice(-1));
      const text = (before = joined(run));
      if (marks & MARK.sup) {
        return around(text, (words) => (LEVEL.test(words) ? words : script('^', words)));
      }
      // H2O is read and searched for as it stands, but 1010 in base 2 is not 10102.
      return marks & MARK.sub && followsDigit ? around(text, (words) => script('_', words)) : text;
    })
    .join('');
}

/** Plain text, but for the marks without which it would say something else. */
function plainText(spans: readonly Span[]): string {
  if (!spans.some(({ box }) => box.marks & (MARK.del | MARK.sup | MARK.sub))) return joined(spans);
  return groupAdjacent(spans, ({ box }) => box.marks & MARK.del)
    .map((run) => {
      const text = withScripts(run);
      return run[0].box.marks & MARK.del ? around(text, (words) => `~~${words}~~`) : text;
    })
    .join('');
}

const isBreak = ({ box }: Span): boolean => box.tag === 'br';

export const linesOf = (spans: readonly Span[]): (readonly Span[])[] =>
  spans.some(isBreak) ? groupAdjacent(spans, isBreak).filter((run) => !isBreak(run[0])) : [spans];

export function textOf(spans: readonly Span[], isCode: boolean): string {
  if (isCode) {
    const code = plainText(spans).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').trimEnd();
    return code.slice(code.lastIndexOf('\n', code.search(/\S/)) + 1);
  }
  return linesOf(spans)
    .map((line) => collapse(plainText(line)))
    .filter(Boolean)
    .join('\n');
}
