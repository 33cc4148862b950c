import { isGone } from '../frontier/rules/copy.js';
import type { Database } from '../store/database.js';
import { FORWARDS_TO } from '../store/saved-pages.js';
import { isPageStatus } from '../web/http/http.js';
import { normalizeEscapes } from '../web/url/url.js';

/** A URL is `unanswered` if the crawl has it but could not read it, and `unknown` if the crawl never met it. */
type Fate = 'there' | 'gone' | 'unanswered' | 'unknown';

function fateOf(library: Database, url: string): Fate {
  const known = library.get<{ status: number | null; target: string | null }>(
    `SELECT status, ${FORWARDS_TO} AS target FROM crawl.urls WHERE coalesce(key, url) = ?`,
    normalizeEscapes(url),
  );
  if (!known) return 'unknown';
  const status = known.status ?? 0;
  if (isPageStatus(status)) return known.target === null ? 'there' : 'gone';
  return isGone(status) ? 'gone' : 'unanswered';
}

/**
 * Of the pages of an earlier export, those that the crawl shows to be gone. A crawl that was made
 * afresh has never heard of a page that nothing links to any more. That proves nothing if the crawl
 * is unfinished, or could not read one of the other pages, which may hold the link.
 */
export function goneAmong<Page extends { readonly url: string }>(
  library: Database,
  pages: readonly Page[],
): Page[] {
  const prefixes = [...library.values<string>('SELECT url FROM crawl.roots')].map(
    (root) => new URL('.', root).href,
  );
  const isBelowSeed = ({ url }: Page): boolean => prefixes.some((each) => url.startsWith(each));
  const fates = pages.map(({ url }) => fateOf(library, url));
  const isThorough =
    library.value('SELECT 1 FROM crawl.urls WHERE todo IS NOT NULL') === undefined &&
    !pages.some((page, at) => fates[at] === 'unanswered' && isBelowSeed(page));
  return pages.filter(
    (page, at) =>
      fates[at] === 'gone' || (fates[at] === 'unknown' && isThorough && isBelowSeed(page)),
  );
}
