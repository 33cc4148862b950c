import { blocksOfMarkdown, blocksOfPlainText } from '../../text/corpus/plain-blocks.js';
import { withoutControls } from '../../text/format/printable.js';
import {
  mainContent,
  mainText,
  wholeMarkdown,
  type MainContent,
  type MainText,
} from '../../text/main-text/index.js';
import type { TextOptions } from '../../text/main-text/selectors.js';
import { pdfContent } from '../../text/pdf-content.js';
import type { Body } from '../http/body.js';
import { isHtml } from '../http/content-type.js';
import { readPdf } from '../pdf/read-pdf.js';

/** Past this size, a page's text is not read. */
export const MAX_TEXT_BYTES = 32 * 2 ** 20;
const MAX_PDF_BYTES = 100 * 2 ** 20;

export const NO_TEXT: MainText = { title: '', description: '', language: '', text: '' };

const PROSE = new Set(['text/plain', 'text/markdown', 'text/x-markdown', 'text/x-rst']);

export const PDF = 'application/pdf';

export const hasText = (mediaType: string): boolean =>
  isHtml(mediaType) || PROSE.has(mediaType) || mediaType === PDF;

/** A page, or a saved file. Nothing is read until its size has been looked at. */
interface TextSource {
  readonly contentType: string;
  readonly body: Pick<Body, 'size' | 'bytes'>;
  readonly text: () => string;
}

function checkSize({ contentType, body }: TextSource): void {
  const most = contentType === PDF ? MAX_PDF_BYTES : MAX_TEXT_BYTES;
  if (body.size > most) throw new Error(`it is over ${most / 2 ** 20} MB, the limit for text`);
}

/** The main text of a body whose type `hasText`. Throws if it has none, or is past a limit. */
export function pageText(source: TextSource, options?: TextOptions): MainText {
  checkSize(source);
  if (isHtml(source.contentType)) return mainText(source.text(), options);
  if (source.contentType !== PDF)
    return { ...NO_TEXT, text: withoutControls(source.text()).trim() };
  const { title, description, language, text } = pdfContent(readPdf(source.body.bytes()));
  return { title, description, language, text };
}

/** The same, with its blocks of Markdown. */
export function pageContent(source: TextSource, url: string, options?: TextOptions): MainContent {
  checkSize(source);
  const { contentType, body } = source;
  if (isHtml(contentType)) return mainContent(source.text(), url, options);
  if (contentType === PDF) return pdfContent(readPdf(body.bytes()));
  const main = pageText(source);
  return {
    ...main,
    blocks: (contentType.endsWith('markdown') ? blocksOfMarkdown : blocksOfPlainText)(main.text),
  };
}

/** The same as one text. Plain text stays as it is. */
export function pageMarkdown(source: TextSource, url: string, options?: TextOptions): string {
  if (PROSE.has(source.contentType)) return pageText(source).text;
  return wholeMarkdown(pageContent(source, url, options));
}
