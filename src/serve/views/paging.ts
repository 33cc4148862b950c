import { count } from '../../text/format/figures.js';
import { markup, type Markup } from '../../text/format/markup.js';
import { href, numberIn, type QueryChanges } from './view.js';

export const ROWS_A_PAGE = 100;

export const FIRST_PAGE: QueryChanges = { after: undefined, from: undefined };

/** Links to the other pages of a list, given how the query changes for those before and after this one. */
export function pager(
  { pathname, searchParams }: URL,
  previous: QueryChanges | false | undefined,
  next: QueryChanges | false | undefined,
  place?: string,
): Markup {
  const to = (changes: QueryChanges): string =>
    href(pathname, { ...FIRST_PAGE, ...changes }, searchParams);
  return markup`<nav class="pager" aria-label="Pages">
    ${(previous || next) && markup`<span class="soft">${place}</span>`}
    ${previous && to(previous) !== to({}) && markup`<a class="button" href="${to({})}">First page</a>`}
    ${previous && markup`<a class="button" rel="prev" data-key="p" href="${to(previous)}">Previous page</a>`}
    ${next && markup`<a class="button" rel="next" data-key="n" href="${to(next)}">Next page</a>`}
  </nav>`;
}

/** The pager for `size` rows from row `start` on. `cursorAt` gives the `after` that leads to a row. */
export function pagerAt(
  url: URL,
  start: number,
  size: number,
  total: number,
  cursorAt = (row: number): number | undefined => row,
): Markup {
  const to = (row: number): QueryChanges => ({ after: row > 0 ? cursorAt(row) : undefined });
  const end = Math.min(start + size, total);
  const place = start < total ? `${count(start + 1)}–${count(end)} of ${count(total)}` : '';
  return pager(url, start > 0 && to(Math.min(start, total) - size), end < total && to(end), place);
}

type Paged<Row> = readonly [shown: readonly Row[], pager: Markup];

/** One page of a list, where `after` is the number of rows before it. */
export function pageOf<Row>(url: URL, rows: readonly Row[], size = ROWS_A_PAGE): Paged<Row> {
  const start = numberIn(url.searchParams, 'after');
  return [rows.slice(start, start + size), pagerAt(url, start, size, rows.length)];
}

/** One page of rising ids, where `after` is an id, so that no row is missed when an earlier one leaves. */
export function pageOfIds(url: URL, ids: readonly number[], size = ROWS_A_PAGE): Paged<number> {
  const after = numberIn(url.searchParams, 'after');
  const start = ids.findLastIndex((id) => id <= after) + 1;
  return [
    ids.slice(start, start + size),
    pagerAt(url, start, size, ids.length, (row) => ids[row - 1]),
  ];
}
