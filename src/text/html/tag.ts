import { decodeValue, hasNameAt, isSpace, nameAt } from './characters.js';

export type Namespace = 'html' | 'svg' | 'math';

export interface Span {
  readonly start: number;
  readonly end: number;
}

const SLASH = 0x2f;
const EQUALS = 0x3d;
const GREATER = 0x3e;
const DOUBLE_QUOTE = 0x22;
const SINGLE_QUOTE = 0x27;

export const endsName = (code: number): boolean =>
  code <= GREATER && (code === GREATER || code === SLASH || isSpace(code));

/**
 * The start or end tag that a scan has reached. One object serves the whole scan and holds only
 * offsets, so a tag costs no memory until someone asks for an attribute. Copy what you keep.
 */
export class Tag {
  /** In lower case. */
  name = '';
  /** Of the element that a start tag opens. */
  namespace: Namespace = 'html';
  closing = false;
  selfClosing = false;
  /** The offset of `<`. */
  start = 0;
  /** The offset after `>`. */
  end = 0;

  private readonly html: string;
  /** Four for each attribute: where its name starts and ends, and where its value does. */
  private readonly offsets: number[] = [];
  private offsetCount = 0;

  constructor(html: string) {
    this.html = html;
  }

  /** The decoded value of the first attribute with this lower-case name. */
  attribute(name: string): string | undefined {
    const span = this.valueSpan(name);
    return span && decodeValue(this.html.slice(span.start, span.end));
  }

  /** The decoded values of the attributes that have one of these lower-case names. */
  attributes(wanted: ReadonlySet<string>): Map<string, string> {
    const { html, offsets } = this;
    const found = new Map<string, string>();
    for (let index = 0; index < this.offsetCount; index += 4) {
      const name = nameAt(html, offsets[index]!, offsets[index + 1]!);
      if (wanted.has(name) && !found.has(name))
        found.set(name, decodeValue(html.slice(offsets[index + 2], offsets[index + 3])));
    }
    return found;
  }

  /** Whether an attribute passes a test. Those with shorter names cost nothing. */
  someAttribute(shortestName: number, test: (name: string, value: string) => boolean): boolean {
    const { html, offsets } = this;
    for (let index = 0; index < this.offsetCount; index += 4) {
      const start = offsets[index]!;
      const end = offsets[index + 1]!;
      if (end - start < shortestName) continue;
      const value = decodeValue(html.slice(offsets[index + 2], offsets[index + 3]));
      if (test(nameAt(html, start, end), value)) return true;
    }
    return false;
  }

  /** Where that value stands in the source, without its quotes. */
  valueSpan(name: string): Span | undefined {
    const { offsets } = this;
    for (let index = 0; index < this.offsetCount; index += 4) {
      const start = offsets[index]!;
      if (offsets[index + 1]! - start === name.length && hasNameAt(this.html, start, name)) {
        return { start: offsets[index + 2]!, end: offsets[index + 3]! };
      }
    }
    return undefined;
  }

  /** Reads from the end of the name to the end of the tag. False if the text ends first. */
  readAttributes(from: number): boolean {
    const { html, offsets } = this;
    const { length } = html;
    let count = 0;
    let slash = -1;
    for (let at = from; at < length;) {
      const code = html.charCodeAt(at);
      if (code === GREATER) {
        this.selfClosing = slash === at - 1;
        this.offsetCount = count;
        this.end = at + 1;
        return true;
      }
      if (endsName(code)) {
        if (code === SLASH) slash = at;
        at++;
        continue;
      }

      offsets[count++] = at++;
      while (at < length && !endsAttributeName(html.charCodeAt(at))) at++;
      offsets[count++] = at;
      at = skipSpace(html, at);
      if (html.charCodeAt(at) !== EQUALS) {
        offsets[count++] = at;
        offsets[count++] = at;
        continue;
      }

      at = skipSpace(html, at + 1);
      const quote = html.charCodeAt(at);
      if (quote === DOUBLE_QUOTE || quote === SINGLE_QUOTE) {
        offsets[count++] = ++at;
        at = html.indexOf(quote === DOUBLE_QUOTE ? '"' : "'", at);
        if (at < 0) return false;
        offsets[count++] = at++;
      } else {
        offsets[count++] = at;
        while (at < length && !endsUnquotedValue(html.charCodeAt(at))) at++;
        offsets[count++] = at;
      }
    }
    return false;
  }
}

const endsAttributeName = (code: number): boolean => code === EQUALS || endsName(code);
const endsUnquotedValue = (code: number): boolean => code === GREATER || isSpace(code);

function skipSpace(html: string, from: number): number {
  let at = from;
  while (at < html.length && isSpace(html.charCodeAt(at))) at++;
  return at;
}
