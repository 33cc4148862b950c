import { mainText, type MainText } from '../../text/main-text/index.js';
import { isHtml } from '../http/content-type.js';

/** Past this size, a page's text is not read. */
const MAX_TEXT_BYTES = 32 * 2 ** 20;

export const NO_TEXT: MainText = { title: '', description: '', language: '', text: '' };

const PROSE = new Set(['text/plain', 'text/markdown', 'text/x-markdown', 'text/x-rst']);

export const hasText = (mediaType: string): boolean => isHtml(mediaType) || PROSE.has(mediaType);

/** The main text of a body whose type `hasText`. Throws if it is past a limit. */
export function pageText(mediaType: string, size: number, decode: () => string): MainText {
  if (size > MAX_TEXT_BYTES)
    throw new Error(`it is over ${MAX_TEXT_BYTES / 2 ** 20} MB, the limit for text`);
  return isHtml(mediaType) ? mainText(decode()) : { ...NO_TEXT, text: decode().trim() };
}
