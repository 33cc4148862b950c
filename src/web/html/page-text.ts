import { mainMarkdown, mainText, type MainText } from '../../text/main-text/index.js';
import type { TextOptions } from '../../text/main-text/selectors.js';
import { isHtml } from '../http/content-type.js';

/** Past this size, a page's text is not read. */
const MAX_TEXT_BYTES = 32 * 2 ** 20;

export const NO_TEXT: MainText = { title: '', description: '', language: '', text: '' };

const PROSE = new Set(['text/plain', 'text/markdown', 'text/x-markdown', 'text/x-rst']);

export const hasText = (mediaType: string): boolean => isHtml(mediaType) || PROSE.has(mediaType);

function checkSize(size: number): void {
  if (size > MAX_TEXT_BYTES)
    throw new Error(`it is over ${MAX_TEXT_BYTES / 2 ** 20} MB, the limit for text`);
}

/** The main text of a body whose type `hasText`. Throws if it is past a limit. */
export function pageText(
  mediaType: string,
  size: number,
  decode: () => string,
  options?: TextOptions,
): MainText {
  checkSize(size);
  return isHtml(mediaType) ? mainText(decode(), options) : { ...NO_TEXT, text: decode().trim() };
}

/** The same as Markdown. Plain text stays as it is. */
export function pageMarkdown(
  mediaType: string,
  size: number,
  decode: () => string,
  url: string,
  options?: TextOptions,
): string {
  checkSize(size);
  return isHtml(mediaType) ? mainMarkdown(decode(), url, options) : decode().trim();
}
