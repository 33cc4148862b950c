import { cutEnd, withoutControls } from './format/printable.js';
import type { MainContent } from './main-text/index.js';
import type { ContentBlock } from './main-text/markdown/blocks.js';
import { escapeLineStart, escapeText } from './main-text/markdown/escape.js';

/** Letters that a PDF draws in one go. `y` grows upwards. */
export interface TextRun {
  readonly text: string;
  readonly size: number;
  readonly y: number;
  /** Where it ends, from the left edge of the page. */
  readonly right: number;
  readonly endsLine: boolean;
}

export interface Pdf {
  readonly title: string;
  readonly subject: string;
  readonly language: string;
  readonly pages: readonly (readonly TextRun[])[];
}

type Line = Omit<TextRun, 'endsLine'>;
type Paragraph = Pick<Line, 'text' | 'size'>;

/** Lines of one paragraph are at most this far apart, in heights of their type. */
const MAX_LEADING = 1.6;
const MAX_TITLE = 200;
const BULLET = /^(?:[•◦▪‣–-]|\d{1,3}[.)])\s/;
/** A word, but not the first half of one that is broken at the end of a line. */
const WORD = /(?<!\p{L})\p{L}+(?!\p{L}|-$)/gu;
/** A document with this many different words has most of those that its compounds start with. */
const RICH_VOCABULARY = 500;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，。、；：]/u;

/**
 * A PDF's text and Markdown. Each paragraph becomes a line, code and tables keep their lines, and a
 * form feed parts the pages. It throws if there is no text.
 */
export function pdfContent({ title, subject, language, pages }: Pdf): MainContent {
  const lines = pages.map(linesOf);
  const words = new Set(lines.flat().flatMap((line) => line.text.toLowerCase().match(WORD) ?? []));
  const paragraphs = lines.map((page) => paragraphsOf(page, words));
  const firstPage = paragraphs.find((page) => page.length > 0);
  if (!firstPage) throw new Error('the PDF holds no text; it may be a scan');

  const headline = firstPage.reduce((largest, each) => (each.size > largest.size ? each : largest));
  const blocks = paragraphs.flatMap((page, at) =>
    page.map(({ text }, place): ContentBlock => {
      const markdown = text
        .split('\n')
        .map((line) => escapeLineStart(escapeText(line)))
        .join('  \n');
      return place > 0
        ? { text, markdown }
        : { text, markdown: page === firstPage ? markdown : `---\n\n${markdown}`, page: at + 1 };
    }),
  );
  const text = paragraphs.map((page) => page.map((each) => each.text).join('\n')).join('\n\f');
  return {
    title: withoutControls(title) || cutEnd(headline.text.replaceAll('\n', ' '), MAX_TITLE),
    description: withoutControls(subject),
    language: withoutControls(language),
    text,
    blocks,
  };
}

function linesOf(runs: readonly TextRun[]): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  for (const [at, run] of runs.entries()) {
    // The largest type gives the line its place, and not a raised footnote mark.
    const right = Math.max(line?.right ?? 0, run.text.trim() ? run.right : 0);
    line = {
      ...(line && line.size >= run.size ? line : run),
      right,
      text: (line?.text ?? '') + run.text,
    };
    if (!run.endsLine && at < runs.length - 1) continue;
    const text = withoutControls(line.text.replace(/[\s\p{Cc}]+/gu, ' ')).trim();
    if (text) lines.push({ ...line, text });
    line = undefined;
  }
  return lines;
}

function paragraphsOf(lines: readonly Line[], words: ReadonlySet<string>): Paragraph[] {
  const paragraphs: [Line, ...Line[]][] = [];
  for (const line of lines) {
    const open = paragraphs.at(-1);
    const drop = (open?.at(-1)?.y ?? 0) - line.y;
    const goesOn =
      open &&
      drop > 0 &&
      drop <= MAX_LEADING * line.size &&
      Math.abs(open[0].size - line.size) < 0.5 &&
      !BULLET.test(line.text);
    if (goesOn) open.push(line);
    else paragraphs.push([line]);
  }
  return paragraphs.map((own) => ({ size: own[0].size, text: unwrapped(own, words) }));
}

/** Joins the lines that were broken only for want of room. Code, rows and verse keep theirs. */
function unwrapped(lines: readonly Line[], words: ReadonlySet<string>): string {
  const margin = lines.reduce((most, { right }) => Math.max(most, right), 0);
  return lines
    .map(({ text, right, size }, at) => {
      const next = lines[at + 1]?.text;
      if (next === undefined) return text;
      // A generous guess at the next word's width, so that a ragged margin breaks no sentence.
      const letters = UNSPACED.test(next.charAt(0)) ? 2 : `${next} `.indexOf(' ');
      const hadRoom = margin - right > (0.7 * letters + 3) * size;
      return hadRoom ? `${text}\n` : endOfLine(text, next, words);
    })
    .join('');
}

/**
 * A line as the next one is joined to it. A hyphen goes if the word stands whole elsewhere, or if
 * its first half is no word.
 */
function endOfLine(line: string, next: string, words: ReadonlySet<string>): string {
  if (UNSPACED.test(line.slice(-1))) return /^\w/.test(next) ? `${line} ` : line;
  const start = /(\p{L}+)-$/u.exec(line.slice(-50))?.[1]?.toLowerCase();
  if (!start) return `${line} `;
  const rest = /^\p{L}+/u.exec(next)?.[0] ?? '-';
  const isFragment = words.size >= RICH_VOCABULARY && !words.has(start) && /^\p{Ll}/u.test(rest);
  return isFragment || words.has(start + rest.toLowerCase()) ? line.slice(0, -1) : line;
}
