import { map, type OperatorFunction } from 'rxjs';
import { checkSelectors, type TextOptions } from '../text/main-text/selectors.js';
import { hasText, pageMarkdown } from '../web/html/page-text.js';
import { isPageStatus } from '../web/http/http.js';
import type { Page } from './task.js';

/**
 * Adds a page's main text as `markdown`, with absolute links. It is empty for a page that is not 2xx
 * HTML or plain text.
 */
export function extractMarkdown<P extends Page>(
  options: TextOptions = {},
): OperatorFunction<P, P & { readonly markdown: string }> {
  checkSelectors(options);
  return map((page) => {
    const { status, contentType, body, url } = page;
    const markdown =
      isPageStatus(status) && hasText(contentType)
        ? pageMarkdown(contentType, body.size, () => page.text(), url, options)
        : '';
    return { ...page, markdown };
  });
}
