// Which of a crawl's pages belong in a corpus, as far as crawl.db can tell.
import type { Database } from './database.js';
import { IS_SEED } from './roles.js';
import { HAS_PAGE_STATUS } from './saved-pages.js';

/** SQL for the order of plainness among URLs: the fewest parameters, then the shortest. */
export const clutterOf = (url: string): string =>
  `(length(${url}) + 10000 * (length(${url}) - length(replace(${url}, '=', ''))))`;

/** The same order, for URLs that are in no table. */
export const clutterIn = (url: string): number => url.length + 10_000 * url.split('=').length;

/**
 * The hosts whose seed and nearly all other pages say `noindex`, as on a staging site. There the tag
 * tells no pages apart, so only a sitemap obeys it.
 */
export function stagingHosts(db: Database): string[] {
  const isAllHidden = `SELECT count(*) > 1 AND avg(noindex) >= 0.9 FROM urls
    WHERE host = ? AND ${HAS_PAGE_STATUS} AND content_type LIKE '%html%'`;
  const hosts = `SELECT DISTINCT host FROM urls WHERE noindex AND ${IS_SEED} ORDER BY host`;
  return [...db.values<string>(hosts)].filter((host) => db.value(isAllHidden, host));
}
