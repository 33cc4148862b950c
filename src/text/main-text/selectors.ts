import { messageOf, UsageError } from '../../errors.js';
import { loadDom } from '../html/dom.js';
import { CHOSEN } from './tags.js';

/** CSS selectors that overrule the extractor. */
export interface TextOptions {
  /** Where the main text is. On a page where nothing matches, the extractor decides. */
  readonly content?: string | undefined;
  /** What to leave out of the main text. */
  readonly drop?: string | undefined;
}

/** The page without what is to be dropped, and with its content marked. */
export function withSelectors(html: string, { content, drop }: TextOptions): string {
  if (!content && !drop) return html;
  const $ = loadDom(html);
  // Marked first, as a selector may rest on an element that is dropped.
  const chosen = content ? $.root().find(content) : undefined;
  const dropped = drop ? $.root().find(drop) : undefined;
  chosen?.attr(CHOSEN, '');
  // The text of the whole document has no element of its own in the outline.
  if (chosen?.is('html, body')) $('body').wrapInner(`<div ${CHOSEN}></div>`);
  dropped?.empty().filter(':not(html, body)').remove();
  return $.html();
}

/** Throws for a selector that cannot be read. An empty one stands for none. */
export function checkSelector(selector: string): string {
  try {
    if (/[>+~,]\s*$/.test(selector)) throw new Error('it ends too soon');
    if (selector) loadDom('<p>').root().find(selector);
    return selector;
  } catch (error) {
    throw new UsageError(`"${selector}" is not a CSS selector: ${messageOf(error).trim()}`);
  }
}

export function checkSelectors({ content = '', drop = '' }: TextOptions): void {
  checkSelector(content);
  checkSelector(drop);
}

/** Raise this with any change to the text that is read from a page. */
const EXTRACTOR_VERSION = 3;

/** Names a way of reading pages. Texts can be compared only if they were read in the same way. */
export const readingOf = ({ content, drop }: TextOptions): string =>
  JSON.stringify([EXTRACTOR_VERSION, content || '', drop || '']);
