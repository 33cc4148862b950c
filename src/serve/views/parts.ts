import type { Entry, Kind } from '../catalog/catalog.js';
import { shareDone } from '../catalog/cataloguer.js';
import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { href, numberIn, type Sources } from './view.js';

export const ROWS_A_PAGE = 100;

export const KIND_NAMES: Record<Kind, string> = {
  ok: 'OK',
  redirect: 'Redirects',
  error: 'Error statuses',
  failed: 'Failed',
  skipped: 'Skipped',
  queued: 'Queued',
  sitemap: 'Sitemaps',
};

export const badge = ({ kind, outcome }: Pick<Entry, 'kind' | 'outcome'>): Markup =>
  markup`<span class="badge ${kind}">${outcome}</span>`;

export const pageLink = ({ id, url }: Pick<Entry, 'id' | 'url'>): Markup =>
  markup`<a data-row href="${href('/page', { id })}">${url}</a>`;

export const note = (text: Content): Markup => markup`<p class="note">${text}</p>`;

/** In the local zone, such as `2026-03-01 14:05:09`. */
export const clock = (at: number): string => new Date(at).toLocaleString('sv-SE');

export const table = (head: Content, rows: Content): Markup =>
  markup`<div class="card scroller"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>`;

/** Links to the first page of a list and, given where it starts, to the next. */
export function pager(
  { pathname, searchParams }: URL,
  next?: { after: number; from?: string },
): Markup {
  const first = href(pathname, { after: undefined, from: undefined }, searchParams);
  return markup`<nav class="pager" aria-label="Pages">
    ${numberIn(searchParams, 'after') > 0 && markup`<a class="button" href="${first}">First page</a>`}
    ${next && markup`<a class="button" rel="next" data-key="n" href="${href(pathname, next, searchParams)}">Next page</a>`}
  </nav>`;
}

/** Splits rows, of which one more than a page was asked for. `last` is set if another page follows. */
export const paged = <Row>(
  rows: Row[],
  size = ROWS_A_PAGE,
): { shown: Row[]; last: Row | undefined } => ({
  shown: rows.slice(0, size),
  last: rows.length > size ? rows[size - 1] : undefined,
});

/** Asks for the reverse link index. Until that is whole, gives a note that says so. */
export function awaitLinks({ catalog, background }: Sources): Markup | undefined {
  background.needLinks();
  const share = shareDone(catalog, 'linked');
  return share < 1 ? note(`Indexing links: ${Math.floor(share * 100)}% so far.`) : undefined;
}
