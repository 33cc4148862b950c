import { startOf } from '../format/printable.js';

const OPENS_FENCE = /^([>\s]*(?:(?:[-*+]|\d+[.)])\s+[>\s]*)*)(`{3,}|~{3,})[^`]*$/;
const ROW = /^(?:[>\s]|[-*+] |\d+[.)] )*\|/;
/** The marks of the quotes and list items that a line is in. */
const NESTING = /^(?:[> ]|[-*+] |\d+[.)] )*/;

/** Joins parts in order, as many to a piece as fit. */
export function packed(parts: readonly string[], size: number, gap: string): string[] {
  const pieces: string[] = [];
  for (const part of parts) {
    const last = pieces.at(-1);
    if (last !== undefined && last.length + gap.length + part.length <= size)
      pieces[pieces.length - 1] += gap + part;
    else pieces.push(part);
  }
  return pieces;
}

/** Cuts one block of Markdown into pieces of at most `size` characters, each valid by itself. */
export function cutBlock(markdown: string, size: number): string[] {
  if (markdown.length <= size) return [markdown];
  const parts = [...lineRunsOf(markdown.split('\n'))].flatMap((run) => cutRun(run, size));
  const pieces = packed(parts, size, '\n')
    .map((piece) => piece.replace(/^\n+|\n+$/g, ''))
    .filter((piece) => /[^>\s]/.test(piece));
  return markdown.startsWith(' ')
    ? pieces
    : pieces.map((piece) => outdented(piece.split('\n')).join('\n'));
}

/** Lines that are cut out of a list item lose its indent, which would now make code of them. */
function outdented(lines: readonly string[]): string[] {
  let least = Infinity;
  const moved = lines.map((line) => {
    if (line.trim() !== '') least = Math.min(least, line.search(/[^ ]/));
    return line.slice(least);
  });
  const firstOutside = moved.findIndex((line) => !line.startsWith('>'));
  const quoted = firstOutside < 0 ? moved : moved.slice(0, firstOutside);
  if (
    quoted.length === 0 ||
    !/^(?:> ){1,10} /.test(quoted.find((line) => /[^> ]/.test(line)) ?? '')
  )
    return moved;
  const inner = outdented(quoted.map((line) => line.replace(/^> ?/, '')));
  return [...inner.map((line) => (line ? `> ${line}` : '>')), ...moved.slice(quoted.length)];
}

/** Lines that belong together. Each piece of them repeats the head and the foot. */
interface Run {
  readonly head: readonly string[];
  readonly body: readonly string[];
  readonly foot: readonly string[];
}

/** Makes a run of each code block and table, even inside a list or a quote, and of each other line by itself. */
export function* lineRunsOf(lines: readonly string[]): Iterable<Run> {
  for (let at = 0, end = 0; at < lines.length; at = end) {
    const line = lines[at] as string;
    const fence = OPENS_FENCE.exec(line)?.[2];
    end = at + 1;
    if (fence) {
      const closes = new RegExp(`^[>\\s]*${fence}+\\s*$`);
      while (end < lines.length && !closes.test(lines[end] as string)) end++;
      yield { head: [line], body: lines.slice(at + 1, end), foot: lines.slice(end, ++end) };
    } else if (ROW.test(line)) {
      while (/^[>\s]*\|/.test(lines[end] ?? '')) end++;
      const rows = lines.slice(at, end);
      yield { head: rows.slice(0, 2), body: rows.slice(2), foot: [] };
    } else yield { head: [], body: [line], foot: [] };
  }
}

function cutRun({ head, body, foot }: Run, size: number): string[] {
  const framed = (inner: readonly string[]): string => [...head, ...inner, ...foot].join('\n');
  if (framed(body).length <= size) return [framed(body)];
  const room = size - framed(['']).length;
  // A head that would fill most of each piece is written once.
  if (room < size / 4) return [...head, ...body, ...foot].flatMap((line) => cutLine(line, size));
  // The rest of a long line stays in its quote or list item.
  const nesting = NESTING.exec(head[0] ?? body[0] ?? '')?.[0] ?? '';
  const indent = nesting.length < room / 2 ? nesting.replace(/[^>]/g, ' ') : '';
  const lines = body.flatMap((line) =>
    line.length <= room
      ? [line]
      : cutLine(line, room - indent.length).map((part, at) => (at > 0 ? indent + part : part)),
  );
  return packed(lines, room, '\n').map((piece) => framed([piece]));
}

/** Cuts a line after a sentence if one ends late enough, or else after a word, or else between two characters. */
function cutLine(line: string, size: number): string[] {
  const pieces: string[] = [];
  let at = 0;
  while (line.length - at > size) {
    const window = line.slice(at, at + size);
    const ends = [/^.*(?:[.!?] |[。！？])/s, /^.*\s/s].map((pattern) => pattern.exec(window)?.[0]);
    const piece =
      ends.find((each) => each && each.length > size / 2) ?? startOf(line.slice(at), size);
    pieces.push(piece);
    at += piece.length;
  }
  return [...pieces, line.slice(at)];
}
