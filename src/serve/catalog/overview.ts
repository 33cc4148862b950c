import type { Database } from '../../store/database.js';
import type { UrlRow } from './catalog.js';
import { GROUPS, type Group } from './filters.js';

// Everything here reads running totals, so its cost does not grow with the crawl.

export interface Totals extends Record<Group, number> {
  /** Of the saved files. */
  readonly bytes: number;
  /** The second of the last fetch. */
  readonly latest: number | undefined;
}

export function totalsOf(db: Database): Totals {
  const sums = Object.entries(GROUPS).map(
    ([name, [, condition]]) => `total(urls) FILTER (WHERE ${condition}) AS "${name}"`,
  );
  const bytes = `total(bytes) FILTER (WHERE ${GROUPS.saved[1]}) AS bytes`;
  return {
    ...(db.get(`SELECT ${sums.join()}, ${bytes} FROM tallies`) as Totals),
    latest: db.value('SELECT second FROM seconds WHERE urls > 0 ORDER BY second DESC LIMIT 1'),
  };
}

export const outcomesOf = (db: Database): (Pick<UrlRow, 'kind' | 'outcome'> & { urls: number })[] =>
  db.all(`SELECT kind, outcome, sum(urls) AS urls FROM tallies WHERE kind NOT IN ('sitemap', 'queued')
    GROUP BY 1, 2 HAVING sum(urls) > 0 ORDER BY 3 DESC`);

export const failuresOf = (db: Database): { failure: string; urls: number }[] =>
  db.all(`SELECT failure, sum(urls) AS urls FROM tallies WHERE failure != ''
    GROUP BY 1 HAVING sum(urls) > 0 ORDER BY 2 DESC`);

/** Counts the URLs at each depth. Those deeper than `deepest` are counted with it. */
export const depthsOf = (db: Database, deepest: number): { depth: number; urls: number }[] =>
  db.all(
    `SELECT min(depth, ?) AS depth, sum(urls) AS urls FROM tallies WHERE ${GROUPS['in-scope'][1]}
    GROUP BY 1 HAVING sum(urls) > 0 ORDER BY 1`,
    deepest,
  );

export interface Rate {
  /** `start` and `step` are in seconds. */
  readonly start: number;
  readonly step: number;
  /** URLs a second, for each step. */
  readonly values: readonly number[];
}

/** The hour up to the second `latest`, from its first fetch, in at most `most` steps. */
export function rateOf(db: Database, latest: number, most: number): Rate {
  const seconds = db.all<{ second: number; urls: number }>(
    'SELECT second, urls FROM seconds WHERE second > ?1 - 3600 AND second <= ?1 AND urls > 0 ORDER BY 1',
    latest,
  );
  const start = seconds[0]?.second ?? latest;
  const span = latest - start + 1;
  const step = Math.ceil(span / most);
  const sums = Array.from({ length: Math.ceil(span / step) }, () => 0);
  for (const { second, urls } of seconds) sums[Math.floor((second - start) / step)]! += urls;
  return { start, step, values: sums.map((sum, at) => sum / Math.min(step, span - at * step)) };
}

export const firstUrl = (db: Database): string | undefined =>
  db.value('SELECT url FROM crawl.urls ORDER BY id LIMIT 1');

/** A crawl's own queue is set aside, as `later`, while a recrawl runs. */
export const hasWorkLeft = (db: Database): boolean =>
  db.value(`SELECT 1 FROM crawl.urls WHERE todo IN ('release', 'settle', 'later') LIMIT 1`) !==
  undefined;
