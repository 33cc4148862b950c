import type { Database, SqlValue } from '../../store/database.js';
import type { Entry } from './catalog.js';

export const SORTS = ['id', 'outcome', 'url', 'type', 'depth', 'bytes', 'elapsed', 'at'] as const;
export type Sort = (typeof SORTS)[number];

const FILTERS = {
  text: `url LIKE ? ESCAPE '\\'`,
  type: `type LIKE ? ESCAPE '\\'`,
  kind: 'kind = ?',
  outcome: 'outcome = ?',
  depth: 'depth = ?',
};
export type Filter = keyof typeof FILTERS;

export interface Listing {
  readonly filters: Partial<Record<Filter, string>>;
  readonly sort: Sort;
  readonly isDescending: boolean;
  /** The last row of the page before. */
  readonly after?: { readonly id: number; readonly value: string };
  readonly limit: number;
}

/** Up to this many matches are quicker to sort than to look for along the order's index. */
const FEW = 10_000;

const containing = (text: string): string => `%${text.replace(/[\\%_]/g, '\\$&')}%`;

/** One page of URLs. It starts from a row, not from an offset, so the last costs what the first does. */
export function listEntries(db: Database, listing: Listing): Entry[] {
  const { sort, isDescending, after, limit } = listing;
  const filters = Object.entries(listing.filters) as [Filter, string][];
  const matches = filters.map(([name]) => FILTERS[name]).join(' AND ') || 'true';
  const values = filters.map(([name, value]) =>
    name === 'text' || name === 'type' ? containing(value) : value,
  );

  let source = `entries ${sort === 'id' ? 'NOT INDEXED' : `INDEXED BY entries_${sort}`} WHERE ${matches}`;
  if (filters.length > 0 && sort !== 'id') {
    const ids = db.all<Pick<Entry, 'id'>>(
      `SELECT id FROM entries WHERE ${matches} LIMIT ${FEW}`,
      ...values,
    );
    if (ids.length < FEW) {
      source = 'entries NOT INDEXED WHERE id IN (SELECT value FROM json_each(?))';
      values.splice(0, values.length, JSON.stringify(ids.map(({ id }) => id)));
    }
  }

  const [direction, beyond] = isDescending ? ['DESC', '<'] : ['ASC', '>'];
  const take = (most: number, where: string, ...bounds: SqlValue[]): Entry[] =>
    db.all(
      `SELECT * FROM ${source} AND ${where} ORDER BY ${sort} ${direction}, id ${direction} LIMIT ?`,
      ...values,
      ...bounds,
      most,
    );
  if (!after) return take(limit, 'true');
  // As one comparison of pairs, this would walk through all the earlier rows of equal value.
  const ties = take(limit, `${sort} = ? AND id ${beyond} ?`, after.value, after.id);
  return [...ties, ...take(limit - ties.length, `${sort} ${beyond} ?`, after.value)];
}

/** URLs that failed or answered 400 and above, in the order found. */
export const brokenEntries = (db: Database, after: number, limit: number): Entry[] =>
  db.all(
    `SELECT * FROM entries INDEXED BY entries_broken
     WHERE kind IN ('error', 'failed') AND id > ? ORDER BY id LIMIT ?`,
    after,
    limit,
  );
