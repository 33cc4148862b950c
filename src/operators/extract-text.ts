import { map, type OperatorFunction } from 'rxjs';
import { checkSelectors, type TextOptions } from '../text/main-text/selectors.js';
import { hasText, NO_TEXT, pageText } from '../web/html/page-text.js';
import { isPageStatus } from '../web/http/http.js';
import type { Page } from './task.js';

/** What `extractText` adds to a page. All are empty for a page that is not 2xx HTML or plain text. */
export interface PageText {
  readonly title: string;
  readonly description: string;
  readonly language: string;
  /** Without navigation and other boilerplate. */
  readonly mainText: string;
}

/** Adds a page's main text, title, description and language. */
export function extractText<P extends Page>(
  options: TextOptions = {},
): OperatorFunction<P, P & PageText> {
  checkSelectors(options);
  return map((page) => {
    const { status, contentType, body } = page;
    const { text: mainText, ...rest } =
      isPageStatus(status) && hasText(contentType)
        ? pageText(contentType, body.size, () => page.text(), options)
        : NO_TEXT;
    return { ...page, ...rest, mainText };
  });
}
