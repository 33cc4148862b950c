import type { Database, SqlValue } from '../../store/database.js';
import { URL_ROW_COLUMNS, type UrlRow } from './catalog.js';
import { conditionOf, GROUPS, isTallied, type Filters } from './filters.js';

export const SORTS = ['id', 'outcome', 'url', 'type', 'depth', 'bytes', 'elapsed', 'at'] as const;
export type Sort = (typeof SORTS)[number];

export interface Listing {
  readonly filters: Filters;
  readonly sort: Sort;
  readonly isDescending: boolean;
  /** The last row of the page before. */
  readonly after?: { readonly id: number; readonly value: string };
  readonly limit: number;
}

/** Up to this many matches are quicker to sort than to look for along the order's index. */
const FEW = 10_000;

export function countUrls(db: Database, filters: Filters): number {
  const [matches, ...values] = conditionOf(filters);
  const total = isTallied(filters) ? 'sum(urls) FROM tallies' : 'count(*) FROM entries';
  return db.value<number>(`SELECT ${total} WHERE ${matches}`, ...values) ?? 0;
}

/** One page of URLs. It starts from a row, not from an offset, so the last costs what the first does. */
export function listUrls(db: Database, listing: Listing): UrlRow[] {
  const { filters, sort, isDescending, after, limit } = listing;
  let [matches, ...values] = conditionOf(filters);
  let index = sort === 'id' ? 'NOT INDEXED' : `INDEXED BY entries_${sort}`;
  if (Object.keys(filters).length > 0 && sort !== 'id') {
    const few = db.all<Pick<UrlRow, 'id'>>(
      `SELECT id FROM entries WHERE ${matches} LIMIT ${FEW}`,
      ...values,
    );
    if (few.length < FEW) {
      [matches, ...values] = conditionOf({ ids: JSON.stringify(few.map(({ id }) => id)) });
      index = 'NOT INDEXED';
    }
  }

  const [direction, beyond] = isDescending ? ['DESC', '<'] : ['ASC', '>'];
  const take = (most: number, where: string, ...bounds: SqlValue[]): UrlRow[] =>
    db.all(
      `SELECT * FROM entries ${index} WHERE ${matches} AND ${where} ORDER BY ${sort} ${direction}, id ${direction} LIMIT ?`,
      ...values,
      ...bounds,
      most,
    );
  if (!after) return take(limit, 'true');
  // Ties are asked for apart. With `(value, id) > (?, ?)`, SQLite would walk all earlier rows of equal value.
  const ties = take(limit, `${sort} = ? AND id ${beyond} ?`, after.value, after.id);
  return [...ties, ...take(limit - ties.length, `${sort} ${beyond} ?`, after.value)];
}

/** The ids of the broken URLs, in the order in which they were found. */
export const brokenIds = (db: Database): number[] =>
  db.ids(`SELECT id FROM entries INDEXED BY entries_broken WHERE ${GROUPS.broken[1]}`);

/** It reads crawl.db, so it works before browse.db has caught up. */
export const urlRowById = (db: Database, id: number): UrlRow =>
  db.get(`SELECT ${URL_ROW_COLUMNS} FROM crawl.urls WHERE id = ?`, id) as UrlRow;
