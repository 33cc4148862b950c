import { defer, map, of, type Observable } from 'rxjs';
import { withoutControls } from '../text/format/printable.js';
import {
  mainContent,
  mainText,
  wholeMarkdown,
  type MainContent,
  type MainText,
} from '../text/main-text/index.js';
import type { TextOptions } from '../text/main-text/selectors.js';
import type { Body } from './http/body.js';
import { isHtml } from './http/content-type.js';
import type { PdfReader } from './pdf/pdf-reader.js';

/** Past this size, a page's text is not read. */
export const MAX_TEXT_BYTES = 32 * 2 ** 20;
const MAX_PDF_BYTES = 100 * 2 ** 20;

export const NO_TEXT: MainText = { title: '', description: '', language: '', text: '' };

export const PROSE = new Set(['text/plain', 'text/markdown', 'text/x-markdown', 'text/x-rst']);

export const PDF = 'application/pdf';

export const hasText = (mediaType: string): boolean =>
  isHtml(mediaType) || PROSE.has(mediaType) || mediaType === PDF;

/** A page, or a saved file. Nothing is read until its size has been looked at. */
interface TextSource {
  readonly contentType: string;
  readonly body: Pick<Body, 'size' | 'bytes'>;
  readonly text: () => string;
}

/** How a page is read. */
export interface Reading {
  readonly selectors: TextOptions;
  readonly pdfs: PdfReader;
}

/** Emits at once for all but a PDF. Fails if there is no text, or the body is past a limit. */
function read<Read>(
  source: TextSource,
  pdfs: PdfReader,
  readHtml: (html: string) => Read,
): Observable<Read | MainContent> {
  return defer(() => {
    const { contentType, body } = source;
    const most = contentType === PDF ? MAX_PDF_BYTES : MAX_TEXT_BYTES;
    if (body.size > most) throw new Error(`it is over ${most / 2 ** 20} MB, the limit for text`);
    if (contentType === PDF) return pdfs.read(body);
    if (isHtml(contentType)) return of(readHtml(source.text()));
    return of({ ...NO_TEXT, text: withoutControls(source.text()).trim(), blocks: [] });
  });
}

/** The main text of a body whose type `hasText`. */
export const pageText = (source: TextSource, { pdfs, selectors }: Reading): Observable<MainText> =>
  read(source, pdfs, (html) => mainText(html, selectors));

/** The same, with the blocks of Markdown that HTML or a PDF comes to. */
export const pageContent = (
  source: TextSource,
  url: string,
  { pdfs, selectors }: Reading,
): Observable<MainContent> => read(source, pdfs, (html) => mainContent(html, url, selectors));

/** The same as one text. Plain text stays as it is. */
export const pageMarkdown = (
  source: TextSource,
  url: string,
  reading: Reading,
): Observable<string> =>
  pageContent(source, url, reading).pipe(
    map((content) => (PROSE.has(source.contentType) ? content.text : wholeMarkdown(content))),
  );
