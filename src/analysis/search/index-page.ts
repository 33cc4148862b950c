import { tap, type MonoTypeOperatorFunction } from 'rxjs';
import { saysNoindex } from '../../operators/directives.js';
import { selectorsOf, type PageText } from '../../operators/extract-text.js';
import type { Page } from '../../operators/task.js';
import { mainContent } from '../../text/main-text/index.js';
import { isHtml } from '../../web/http/content-type.js';
import { isPageStatus } from '../../web/http/http.js';
import { documentOf } from '../documents.js';
import type { SearchIndex } from './search-index.js';

/** Puts each 2xx page in a search index, in place of any earlier version, unless it says `noindex`. */
export function indexPage<P extends Page & PageText>(
  index: SearchIndex,
): MonoTypeOperatorFunction<P> {
  return tap((page) => {
    const { url, status, title, description, language, mainText: text } = page;
    if (!isPageStatus(status) || page.location !== undefined) return;
    const html = isHtml(page.contentType) ? page.text() : '';
    const source = {
      url,
      html,
      blocks: html ? mainContent(html, url, selectorsOf(page)).blocks : [],
    };
    index.put(url, documentOf({ title, description, language, text }, source), saysNoindex(page));
  });
}
