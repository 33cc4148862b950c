import type { IncomingMessage } from 'node:http';
import { lastType } from '../content-type.js';
import { isRedirect, type HttpResponse } from '../http.js';
import { badResponse } from './failure.js';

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
