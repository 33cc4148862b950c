import { tap, type MonoTypeOperatorFunction } from 'rxjs';
import { saysNoindex } from '../../operators/directives.js';
import type { PageText } from '../../operators/extract-text.js';
import type { Page } from '../../operators/task.js';
import { isPageStatus } from '../../web/http/http.js';
import type { SearchIndex } from './search-index.js';

/** Puts each 2xx page in a search index, in place of any earlier version, unless it says `noindex`. */
export function indexPage<P extends Page & PageText>(
  index: SearchIndex,
): MonoTypeOperatorFunction<P> {
  return tap((page) => {
    const { url, status, title, description, language, mainText: text } = page;
    if (!isPageStatus(status) || page.location !== undefined) return;
    index.put(url, { title, description, language, text }, saysNoindex(page));
  });
}
