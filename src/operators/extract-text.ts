import { map, type OperatorFunction } from 'rxjs';
import { checkSelectors, type TextOptions } from '../text/main-text/selectors.js';
import { hasText, NO_TEXT, pageText, PDF } from '../web/html/page-text.js';
import { isPageStatus } from '../web/http/http.js';
import { SlowPdfError } from '../web/pdf/read-pdf.js';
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
  return map((page) => {
    const { text: mainText, ...rest } = readOr(NO_TEXT, page, () => pageText(page, options));
    return { ...page, ...rest, mainText, ...selectors };
  });
}

/** A PDF that is scanned, locked or broken is no reason for its URL to fail. One that was too slow may have text. */
export function readOr<T>(empty: T, { status, contentType }: Page, read: () => T): T {
  try {
    return isPageStatus(status) && hasText(contentType) ? read() : empty;
  } catch (error) {
    if (contentType === PDF && !(error instanceof SlowPdfError)) return empty;
    throw error;
  }
}
