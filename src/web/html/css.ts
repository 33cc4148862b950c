/** A URL in a longer text. */
export interface Mention {
  /** As written, with escapes decoded. */
  readonly href: string;
  /** `text.slice(start, end)` is the URL in the source, without quotes. */
  readonly start: number;
  readonly end: number;
}

/** The functions whose string arguments are URLs. */
const TAKES_URLS = new Set(['url', 'image-set', '-webkit-image-set']);

const SPACE = /[ \t\n\r\f]*/y;
const NAME = /[\w#\u0080-\uffff-]*/y;
const DOUBLE_QUOTED = /[^"\\\n\r\f]*/y;
const SINGLE_QUOTED = /[^'\\\n\r\f]*/y;
const UNQUOTED = /[!#-&*-[\]-~\u0080-\uffff]*/y;
const UP_TO_PARENTHESIS = /[^)\\]*/y;
const ESCAPE = /\\(?:([\da-f]{1,6})(?:\r\n|[ \t\n\r\f])?|\r\n|[\n\r\f]|([^])|$)/iy;
const ESCAPES = new RegExp(ESCAPE.source, 'gi');

/** The URLs that a style sheet or a `style` attribute loads: `url()`, `@import`, `image-set()`. */
export function cssReferences(css: string): Mention[] {
  const found: Mention[] = [];
  const functions: string[] = [];
  // Of what stands between an at-keyword and its block, only the first URL of `@import` is loaded:
  // those of `@namespace`, `@supports` and `@document` are names and conditions.
  let prelude: 'import' | 'other' | undefined;

  function add(start: number, end: number): void {
    const href = unescape(css.slice(start, end));
    if (prelude !== 'other' && loadsSomething(href)) found.push({ href, start, end });
    prelude &&= 'other';
  }

  function readString(start: number, quote: string): number {
    const end = skipEscaped(quote === '"' ? DOUBLE_QUOTED : SINGLE_QUOTED, css, start);
    const cutByNewline = end < css.length && css[end] !== quote;
    const isUrl = prelude === 'import' || TAKES_URLS.has(functions.at(-1) ?? '');
    if (isUrl && !cutByNewline) add(start, end);
    return end + 1;
  }

  function readArguments(name: string, from: number): number {
    const start = skip(SPACE, css, from);
    if (name !== 'url' || css[start] === '"' || css[start] === "'") {
      functions.push(name);
      return start;
    }
    const end = skipEscaped(UNQUOTED, css, start);
    const close = skipEscaped(UP_TO_PARENTHESIS, css, end);
    if (skip(SPACE, css, end) === close) add(start, end);
    return close + 1;
  }

  function readToken(at: number): number {
    const character = css[at];
    if (character === '"' || character === "'") return readString(at + 1, character);
    if (css.startsWith('/*', at)) {
      const close = css.indexOf('*/', at + 2);
      return close < 0 ? css.length : close + 2;
    }
    if (character === ')') functions.pop();
    if (character === ';' || character === '{' || character === '}') {
      prelude = undefined;
      functions.length = 0;
    }
    const start = character === '@' ? at + 1 : at;
    const end = skipEscaped(NAME, css, start);
    if (character !== '@' && css[end] !== '(') return Math.max(end, at + 1);
    const name = unescape(css.slice(start, end)).toLowerCase();
    if (character !== '@') return readArguments(name, end + 1);
    prelude = name === 'import' ? 'import' : 'other';
    return end;
  }

  for (let at = 0; at < css.length;) at = readToken(at);
  return found;
}

/** An empty URL loads nothing, and a bare fragment names a part of the document itself. */
export const loadsSomething = (href: string): boolean => /^[ \t\n\r\f]*[^ \t\n\r\f#]/.test(href);

/** Where a match of a sticky pattern that cannot fail ends. */
function skip(pattern: RegExp, css: string, from: number): number {
  pattern.lastIndex = from;
  pattern.test(css);
  return pattern.lastIndex;
}

/** A loop, because one pattern for both would overflow its stack on a long `data:` URL. */
function skipEscaped(plain: RegExp, css: string, from: number): number {
  let at = skip(plain, css, from);
  while (css[at] === '\\') at = skip(plain, css, skip(ESCAPE, css, at));
  return at;
}

function unescape(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPES, (_, hex?: string, literal?: string) => {
    if (hex === undefined) return literal ?? '';
    const code = parseInt(hex, 16);
    const valid = code > 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid ? String.fromCodePoint(code) : '\ufffd';
  });
}
