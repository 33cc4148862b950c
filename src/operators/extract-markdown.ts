import { concatMap, map, type OperatorFunction } from 'rxjs';
import { checkSelectors, type TextOptions } from '../text/main-text/selectors.js';
import { pageMarkdown } from '../web/page-text.js';
import { readOr } from './extract-text.js';
import type { Page } from './task.js';

/**
 * Adds a page's main text as `markdown`, with absolute links. It is empty for a page that is not 2xx
 * HTML, PDF or plain text.
 */
export function extractMarkdown<P extends Page>(
  options: TextOptions = {},
): OperatorFunction<P, P & { readonly markdown: string }> {
  checkSelectors(options);
  return concatMap((page) =>
    readOr('', page, options, (reading) => pageMarkdown(page, page.url, reading)).pipe(
      map((markdown) => ({ ...page, markdown })),
    ),
  );
}
