import { isLetter, nameAt } from './characters.js';
import { ForeignContent } from './foreign.js';
import { RAW_TEXT, rawTextEnd } from './raw-text.js';
import { endsName, Tag } from './tag.js';

export interface Scan {
  /** Served as XHTML: `<script/>` is empty, and CDATA sections count everywhere. */
  readonly xml?: boolean;
  /**
   * A pattern for what the scan may jump over: one from `allBut`, or `INERT_RUN`. `onTag` may still
   * get any tag, and `onText` gets the skipped ones as text.
   */
  readonly skip?: RegExp;
  readonly onTag: (tag: Tag) => void;
  /** Gets the source text between tags and comments, that of scripts and styles included. */
  readonly onText?: (start: number, end: number) => void;
  /** Asked after each tag. The scan ends once it says yes. */
  readonly isDone?: () => boolean;
}

const LESS = 0x3c;
const SLASH = 0x2f;
const BANG = 0x21;
const QUESTION = 0x3f;
const COMMENT_END = /--!?>/g;

/**
 * A pattern for a run of text and of plainly written tags, other than those named (`a`, `/a`) and those with `attribute`.
 * Most of a page is such runs, and a compiled pattern crosses them far faster than the scan, which
 * takes over at anything unusual. The repeats are bounded to keep the pattern's stack small.
 */
export function allBut(names: readonly string[], attribute: string): RegExp {
  const wanted = [...names, ...RAW_TEXT, 'svg', 'math'].join('|');
  const plainTag = `</?[a-z][a-z0-9]*(?: (?!${attribute})[a-z-]+="[^"]*"){0,16}>`;
  return new RegExp(`[^<]*(?:(?!<(?:${wanted})[ >])${plainTag}[^<]*){0,256}`, 'iy');
}

/** A pattern for a plainly written tag that only shapes text: it has no id, style or URL. */
export const INERT_TAG = `</?(?:span|code|em|strong|b|i|p|div|li|ul|dl|dt|dd|pre|tr|td)(?: class="[^"<>]*")?>`;

/** Like `allBut`, for a run of text and of inert tags. */
export const INERT_RUN = new RegExp(`[^<]*(?:${INERT_TAG}[^<]*){0,256}`, 'y');

/** Finds the tags that the HTML standard's tokenizer finds, in one pass that never goes back. */
export function scanTags(html: string, { xml = false, skip, onTag, onText, isDone }: Scan): void {
  const { length } = html;
  const tag = new Tag(html);
  const foreign = new ForeignContent();
  let textStart = 0;
  let at = 0;

  while (at < length) {
    if (skip && !foreign.active) {
      skip.lastIndex = at;
      skip.test(html);
      at = skip.lastIndex;
    }
    const start = html.charCodeAt(at) === LESS ? at : html.indexOf('<', at);
    if (start < 0 || start + 2 >= length) break;
    const second = html.charCodeAt(start + 1);
    const closing = second === SLASH;
    const nameStart = closing ? start + 2 : start + 1;
    const isTag = isLetter(html.charCodeAt(nameStart));
    if (!isTag && !closing && second !== BANG && second !== QUESTION) {
      at = start + 1;
      continue;
    }
    if (start > textStart) onText?.(textStart, start);

    if (!isTag) {
      if ((xml || foreign.namespace !== 'html') && html.startsWith('<![CDATA[', start)) {
        const end = find(html, ']]>', start);
        onText?.(start + '<![CDATA['.length, end);
        textStart = at = end + ']]>'.length;
      } else {
        textStart = at = commentEnd(html, start);
      }
      continue;
    }

    let nameEnd = nameStart + 1;
    while (nameEnd < length && !endsName(html.charCodeAt(nameEnd))) nameEnd++;
    if (!tag.readAttributes(nameEnd)) return;
    textStart = at = tag.end;

    const name = nameAt(html, nameStart, nameEnd);
    tag.name = name;
    tag.start = start;
    tag.closing = closing;
    tag.namespace = foreign.follow(tag);
    onTag(tag);
    if (isDone?.()) return;

    const opensHtml = !closing && tag.namespace === 'html' && !(xml && tag.selfClosing);
    if (opensHtml && RAW_TEXT.has(name)) at = rawTextEnd(html, name, at);
  }
  if (length > textStart) onText?.(textStart, length);
}

/** The end of a comment, or of what is read like one: a doctype, `<?xml ?>`, `</ >`. */
function commentEnd(html: string, start: number): number {
  if (!html.startsWith('<!--', start)) return find(html, '>', start) + 1;
  if (html.startsWith('>', start + 4)) return start + 5;
  if (html.startsWith('->', start + 4)) return start + 6;
  COMMENT_END.lastIndex = start + 4;
  return COMMENT_END.test(html) ? COMMENT_END.lastIndex : html.length;
}

function find(html: string, text: string, from: number): number {
  const index = html.indexOf(text, from);
  return index < 0 ? html.length : index;
}
