import { catchError, concatMap, map, of, type Observable, type OperatorFunction } from 'rxjs';
import { checkSelectors, type TextOptions } from '../text/main-text/selectors.js';
import { hasText, NO_TEXT, pageText, PDF, type Reading } from '../web/page-text.js';
import { isPageStatus } from '../web/http/http.js';
import { UnfinishedPdfError } from '../web/pdf/pdf-reader.js';
import type { Page } from './task.js';

/** What `extractText` adds to a page. All are empty for a page that is not 2xx HTML, PDF or plain text. */
export interface PageText {
  readonly title: string;
  readonly description: string;
  readonly language: string;
  /** Without navigation and other boilerplate. */
  readonly mainText: string;
}

// Under a symbol, they follow the page through later steps and stay out of its JSON.
const SELECTORS = Symbol('selectors');

/** The selectors with which `extractText` read a page. */
export const selectorsOf = (page: PageText & { readonly [SELECTORS]?: TextOptions }): TextOptions =>
  page[SELECTORS] ?? {};

/** Adds a page's main text, title, description and language. */
export function extractText<P extends Page>(
  options: TextOptions = {},
): OperatorFunction<P, P & PageText> {
  checkSelectors(options);
  const selectors = options.content || options.drop ? { [SELECTORS]: options } : {};
  return concatMap((page) =>
    readOr(NO_TEXT, page, options, (reading) => pageText(page, reading)).pipe(
      map(({ title, description, language, text: mainText }) => ({
        ...page,
        title,
        description,
        language,
        mainText,
        ...selectors,
      })),
    ),
  );
}

/** A PDF that is scanned, locked or broken is no reason for its URL to fail. One that was too slow may have text. */
export function readOr<T>(
  empty: T,
  { status, contentType, crawl }: Page,
  selectors: TextOptions,
  read: (reading: Reading) => Observable<T>,
): Observable<T> {
  if (!isPageStatus(status) || !hasText(contentType)) return of(empty);
  return read({ selectors, pdfs: crawl.context().services.pdfs }).pipe(
    catchError((error) => {
      if (contentType === PDF && !(error instanceof UnfinishedPdfError)) return of(empty);
      throw error;
    }),
  );
}
