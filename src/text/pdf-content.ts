import { cutEnd } from './format/printable.js';
import type { MainContent } from './main-text/index.js';
import type { ContentBlock } from './main-text/markdown/blocks.js';
import { escapeLineStart, escapeText } from './main-text/markdown/escape.js';

/** Letters that a PDF draws in one go. `y` grows upwards. */
export interface TextRun {
  readonly text: string;
  readonly size: number;
  readonly y: number;
  readonly endsLine: boolean;
}

export interface Pdf {
  readonly title: string;
  readonly subject: string;
  readonly language: string;
  readonly pages: readonly (readonly TextRun[])[];
}

type Line = Omit<TextRun, 'endsLine'>;

/** Lines of one paragraph are at most this far apart, in heights of their type. */
const MAX_LEADING = 1.6;
const MAX_TITLE = 200;
const BULLET = /^(?:[•◦▪‣–-]|\d{1,3}[.)])\s/;
const WORD = /[\p{L}-]+/gu;

/** A paragraph a line, with a form feed between pages. It throws if there is no text. */
export function pdfContent({ title, subject, language, pages }: Pdf): MainContent {
  const lines = pages.map(linesOf);
  const words = new Set(lines.flat().flatMap((line) => line.text.toLowerCase().match(WORD) ?? []));
  const paragraphs = lines.map((page) => paragraphsOf(page, words));
  const firstPage = paragraphs.find((page) => page.length > 0);
  if (!firstPage) throw new Error('the PDF holds no text; it may be a scan');

  const headline = firstPage.reduce((largest, each) => (each.size > largest.size ? each : largest));
  const blocks = paragraphs.flatMap((page, at) =>
    page.map(({ text }, place): ContentBlock => {
      const markdown = escapeLineStart(escapeText(text));
      return place > 0
        ? { text, markdown }
        : { text, markdown: page === firstPage ? markdown : `---\n\n${markdown}`, page: at + 1 };
    }),
  );
  const text = paragraphs.map((page) => page.map((each) => each.text).join('\n')).join('\n\f');
  return {
    title: title || cutEnd(headline.text, MAX_TITLE),
    description: subject,
    language,
    text,
    blocks,
  };
}

function linesOf(runs: readonly TextRun[]): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  for (const [at, run] of runs.entries()) {
    // The largest type gives the line its place, and not a raised footnote mark.
    line = { ...(line && line.size >= run.size ? line : run), text: (line?.text ?? '') + run.text };
    if (!run.endsLine && at < runs.length - 1) continue;
    const text = line.text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
    if (text) lines.push({ ...line, text });
    line = undefined;
  }
  return lines;
}

function paragraphsOf(lines: readonly Line[], words: ReadonlySet<string>): Line[] {
  const paragraphs: { size: number; y: number; parts: string[] }[] = [];
  for (const { text, size, y } of lines) {
    const open = paragraphs.at(-1);
    const drop = (open?.y ?? 0) - y;
    const goesOn =
      open &&
      drop > 0 &&
      drop <= MAX_LEADING * size &&
      Math.abs(open.size - size) < 0.5 &&
      !BULLET.test(text);
    if (goesOn) {
      open.parts.push(endOfLine(open.parts.pop() ?? '', text, words), text);
      open.y = y;
    } else paragraphs.push({ size, y, parts: [text] });
  }
  return paragraphs.map(({ size, y, parts }) => ({ size, y, text: parts.join('') }));
}

/** A line as the next one is joined to it. A hyphen goes if the word stands whole elsewhere. */
function endOfLine(line: string, next: string, words: ReadonlySet<string>): string {
  if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，。、；：]$/u.test(line)) return line;
  const start = /(\p{L}+)-$/u.exec(line.slice(-50))?.[1];
  if (!start) return `${line} `;
  const whole = start + (/^\p{L}+/u.exec(next)?.[0] ?? '-');
  return words.has(whole.toLowerCase()) ? line.slice(0, -1) : line;
}
