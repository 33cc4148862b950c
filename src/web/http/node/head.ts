import type { IncomingMessage } from 'node:http';
import { lastType } from '../content-type.js';
import { isRedirect, type HttpResponse } from '../http.js';
import { badResponse, MAX_HEADER_BYTES } from './failure.js';
import type { Socket } from 'node:net';

/** A response without its body. */
export type Head = Omit<HttpResponse, 'body'>;

const CONTROLS = /[^\t -~\x80-\xff]/g;

/** Throws a `PageError` for a response that no client could act on. */
export function readHead(message: IncomingMessage): Head {
  const { statusCode: status = 0, statusMessage = '', rawHeaders } = message;
  if (status < 200) throw badResponse(`status ${status} does not answer a request for a page`);

  const headers: Record<string, string> = {};
  let cookies: string[] | undefined;
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const name = (rawHeaders[at] ?? '').toLowerCase();
    const text = (rawHeaders[at + 1] ?? '').replace(CONTROLS, ' ');
    const value = name === 'location' ? escapeHighBytes(text) : text;
    if (name === 'set-cookie') (cookies ??= []).push(value);
    else if (!Object.hasOwn(headers, name)) headers[name] = value;
    else if (name !== 'location') headers[name] += `, ${value}`;
    else if (value !== headers.location && isRedirect(status)) {
      throw badResponse('it redirects to two places, with Location headers that differ');
    }
  }
  if (headers['content-type']?.includes(','))
    headers['content-type'] = lastType(headers['content-type']);
  const statusText = statusMessage.replace(CONTROLS, ' ');
  return cookies ? { status, statusText, headers, cookies } : { status, statusText, headers };
}

/** Node reads a header as Latin-1, a character for each byte. Browsers send those bytes back. */
const escapeHighBytes = (text: string): string =>
  text.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);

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
