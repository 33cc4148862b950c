import { decodeHTMLAttribute } from 'entities/decode';
import type { Mention } from './css.js';

export const isSpace = (code: number): boolean =>
  code <= 0x20 &&
  (code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0d || code === 0x0c);

export const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;

/** Whether `name`, which is in lower case, stands at `start` in any letter case. */
export function hasNameAt(html: string, start: number, name: string): boolean {
  for (let index = 0; index < name.length; index++) {
    const code = html.charCodeAt(start + index);
    const lower = code >= 0x41 && code <= 0x5a ? code | 0x20 : code;
    if (lower !== name.charCodeAt(index)) return false;
  }
  return true;
}

/** The value that the source text of an attribute stands for. */
export function decodeValue(source: string): string {
  const value = source.includes('&') ? decodeHTMLAttribute(source) : source;
  return value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value;
}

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
