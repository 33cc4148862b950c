import { decodeHTMLAttribute } from 'entities/decode';

export const NON_ASCII = /[\u0080-\uffff]/;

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

const COMMON_NAMES = new Map(
  'a span code div p li td tr dd dt dl ul em b i br pre img section class href id title'
    .split(' ')
    .map((name) => [name, name]),
);

/** A tag's or attribute's name in lower case. A common one is always the same string, which is quick to compare. */
export function nameAt(html: string, start: number, end: number): string {
  const name = html.slice(start, end);
  return COMMON_NAMES.get(name) ?? name.toLowerCase();
}

/** The value that the source text of an attribute stands for. */
export function decodeValue(source: string): string {
  const value = source.includes('&') ? decodeHTMLAttribute(source) : source;
  return value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value;
}

/** A set of tag, attribute or role names, from a list with white space between them. */
export const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));
