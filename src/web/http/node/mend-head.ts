import type { Socket } from 'node:net';
import { MAX_HEADER_BYTES } from './failure.js';

/** A chunk is read this much at a time, as most of it may be body. */
const PIECE_BYTES = 2048;
const END_OF_HEAD = /\n\r?\n/;
const INFORMATIONAL = /^\s*HTTP\/[\d.]+ 1(?!01)\d\d/;
/** A line that does not start with a name and a colon, or a Content-Length that may repeat itself. */
const SUSPECT = /\n(?![\w-]+:|\r?\n|$)|\ncontent-length:(?:[^\n]*,|[^]*\ncontent-length:)/i;
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;

/**
 * Even at its most lenient, Node's parser refuses header lines that browsers mend or pass over. So
 * each response's head is held back until it is whole, and put right before the parser sees it.
 */
export function mendHeads(socket: Socket): void {
  const pass = socket.push.bind(socket);
  let isInHead = true;
  let held = '';
  /** The end of `held`, so that a head that comes in drips is not searched again for each. */
  let tail = '';

  function release(text: string): boolean {
    held = tail = '';
    return pass(Buffer.from(text, 'latin1'));
  }

  function push(chunk: Buffer | null): boolean {
    if (chunk === null && held !== '') release(held);
    if (chunk === null || !isInHead) return pass(chunk);

    const piece = chunk.toString('latin1', 0, PIECE_BYTES);
    const end = END_OF_HEAD.exec(tail + piece);
    const used = end ? end.index + end[0].length - tail.length : piece.length;
    const isFirst = held === '';
    held += piece.slice(0, used);
    tail = (tail + piece).slice(-2);
    if (end) {
      isInHead = INFORMATIONAL.test(held);
      const isSound = !SUSPECT.test(held);
      if (isFirst && isSound && !isInHead) {
        held = tail = '';
        return pass(chunk);
      }
      release(isSound ? held : mended(held));
    } else if (held.length > MAX_HEADER_BYTES || (isFirst && !/^\s*(H|$)/.test(piece))) {
      // This is for the parser to refuse, and at once.
      isInHead = false;
      release(held);
    }
    return used === chunk.length || push(chunk.subarray(used));
  }

  socket.push = push;
  socket.on('free', () => (isInHead = true));
}

function mended(head: string): string {
  const [statusLine, ...lines] = head
    .trim()
    .replace(/\r?\n[ \t]+/g, ' ')
    .split(/\r?\n/);
  const fields: string[] = [];
  // Lengths that differ stay, and are refused, as in a browser.
  const lengths = new Set<string>();
  for (const line of lines) {
    const [, name, value = ''] = FIELD.exec(line) ?? [];
    if (name?.toLowerCase() === 'content-length') {
      for (const length of value.split(',')) lengths.add(`content-length: ${length.trim()}`);
    } else if (name) fields.push(`${name}:${value}`);
  }
  return [statusLine, ...fields, ...lengths, '', ''].join('\r\n');
}
