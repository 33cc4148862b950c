import type { Mention } from './css.js';
import { decodeValue, isSpace } from '../../text/html/characters.js';

/** The URL of each candidate in a `srcset`. A comma inside a URL does not end it. */
export function srcsetUrls(value: string): Mention[] {
  const found: Mention[] = [];
  let at = 0;
  for (;;) {
    while (value[at] === ',' || isSpace(value.charCodeAt(at))) at++;
    if (at >= value.length) return found;
    const start = at;
    while (at < value.length && !isSpace(value.charCodeAt(at))) at++;
    while (value[at - 1] === ',') at--;
    found.push({ href: value.slice(start, at), start, end: at });

    // Descriptors run to the next comma outside parentheses.
    for (let nested = false; at < value.length && (nested || value[at] !== ','); at++) {
      nested = nested ? value[at] !== ')' : value[at] === '(';
    }
  }
}

const REFRESH_DELAY = /^[ \t\n\r\f]*[\d.]+(?=[;, \t\n\r\f])[ \t\n\r\f]*[;,]?[ \t\n\r\f]*/;
const REFRESH_LABEL = /^(?:url[ \t\n\r\f]*=[ \t\n\r\f]*)?(["']?)/i;

/** The URL in `5; url=/next`, if any, by the HTML standard's "shared declarative refresh steps". */
export function refreshUrls(value: string): Mention[] {
  const delay = REFRESH_DELAY.exec(value)?.[0];
  if (delay === undefined) return [];
  const [label, quote] = REFRESH_LABEL.exec(value.slice(delay.length))!;
  const start = delay.length + label.length;
  const close = quote ? value.indexOf(quote, start) : -1;
  const end = close < 0 ? value.length : close;
  return start < end ? [{ href: value.slice(start, end), start, end }] : [];
}

const GOES_TO =
  /(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:assign|replace)|window\.open)\()\s*(['"`])([^'"`\\]+)\1(?=\s*(?:[;,)}]|$))/dg;

/** Where a handler such as `location.href='/next'` leads. An address that it puts together is not known. */
export const scriptUrls = (code: string): Mention[] =>
  Array.from(code.matchAll(GOES_TO), ({ 2: href = '', indices }) => {
    const [start, end] = indices![2]!;
    return { href, start, end };
  }).filter(({ href }) => !href.includes('${'));

/** What `find` finds in the decoded value, with offsets that count in its source text. */
export function findInValue(source: string, find: (value: string) => Mention[]): Mention[] {
  const value = decodeValue(source);
  const found = find(value);
  if (found.length === 0 || value.length === source.length) return found;

  // Each piece is at most one character reference and then plain text, so it lines up from its end.
  const offsets = new Uint32Array(value.length + 1);
  let inValue = 0;
  let inSource = 0;
  for (const piece of source.split(/(?=&)/)) {
    const { length } = decodeValue(piece);
    inValue += length;
    inSource += piece.length;
    for (let back = 0; back < length; back++) offsets[inValue - back] = inSource - back;
  }
  return found.map(({ href, start, end }) => ({
    href,
    start: offsets[start]!,
    end: offsets[end]!,
  }));
}
