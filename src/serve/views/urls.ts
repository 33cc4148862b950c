import { byteSize, count, plural } from '../../text/format/figures.js';
import { markup, type Content, type Markup } from '../../text/format/markup.js';
import type { UrlRow } from '../catalog/catalog.js';
import { shareDone } from '../catalog/cataloguer.js';
import { GROUPS, isTallied } from '../catalog/filters.js';
import { countUrls, listUrls, SORTS, type Listing, type Sort } from '../catalog/listing.js';
import { FIRST_PAGE, pager, ROWS_A_PAGE } from './paging.js';
import { clock, note, pageLink, statusBadge, table } from './parts.js';
import { href, numberIn, type QueryChanges, type Sources, type View } from './view.js';

const COLUMNS: Record<Sort, readonly [name: string, cell: (row: UrlRow) => Content]> = {
  id: ['#', ({ id }) => id],
  outcome: ['Status', statusBadge],
  url: ['URL', pageLink],
  type: ['Type', ({ type }) => type],
  depth: ['Depth', ({ depth }) => depth],
  bytes: ['Size', ({ bytes }) => bytes >= 0 && byteSize(bytes)],
  elapsed: ['Time', ({ elapsed }) => elapsed >= 0 && `${count(Math.round(elapsed))} ms`],
  at: ['Fetched', ({ at }) => at >= 0 && clock(at)],
};

const FIELDS = {
  text: ['URL contains', ''],
  outcome: ['Status', '404, 5xx, skipped'],
  type: ['Type', 'html'],
  depth: ['Depth', '2, 1-3, 4+'],
};

/** The filters that only a chart sets, each with the words for it. */
const FROM_CHARTS = {
  category: (name: string): string => `Category: ${name}`,
  at: (range: string): string => `Fetched ${range.split('-').map(Number).map(clock).join(' to ')}`,
};

type Asked = Readonly<Record<string, string>>;

const filtersIn = (query: URLSearchParams): Asked =>
  Object.fromEntries(
    [...Object.keys(FIELDS), 'kind', ...Object.keys(FROM_CHARTS)]
      .map((name) => [name, query.get(name)?.trim() ?? ''] as const)
      .filter(([, value]) => value !== ''),
  );

function listingOf({ library }: Sources, query: URLSearchParams): Listing {
  const { category, ...filters } = filtersIn(query);
  const ids =
    category &&
    library.value<string>(
      'SELECT json_group_array(id) FROM documents WHERE category = ?',
      category,
    );
  const order = query.get('sort') ?? '';
  const id = numberIn(query, 'after');
  return {
    filters: ids ? { ...filters, ids } : filters,
    sort: SORTS.find((sort) => sort === order.replace(/^-/, '')) ?? 'id',
    isDescending: order.startsWith('-'),
    after: id > 0 ? { id, value: query.get('from') ?? '' } : undefined,
    limit: ROWS_A_PAGE + 1,
  };
}

function filterForm(query: URLSearchParams): Markup {
  const asked = filtersIn(query);
  const fields = Object.entries(FIELDS).map(
    ([name, [label, examples]]) =>
      markup`<label>${label}<input name="${name}" value="${asked[name]}" placeholder="${examples}" ${name === 'text' && markup`data-key="f"`}></label>`,
  );
  const groups = Object.entries(GROUPS).map(
    ([name, [label]]) =>
      markup`<option value="${name}" ${name === asked.kind && markup`selected`}>${label}</option>`,
  );
  const chips = Object.entries(FROM_CHARTS).map(
    ([name, describe]) =>
      asked[name] &&
      markup`<input type="hidden" name="${name}" value="${asked[name]}">
        <a class="button" title="Remove this filter" href="${href('/urls', { ...FIRST_PAGE, [name]: undefined }, query)}">${describe(asked[name])} ×</a>`,
  );
  return markup`<form class="filters" action="/urls" autocomplete="off">
    ${fields}<label>Show<select name="kind"><option value="">All</option>${groups}</select></label>
    <input type="hidden" name="sort" value="${query.get('sort')}"><button>Filter</button>${chips}
  </form>`;
}

export function urlsView(sources: Sources, url: URL): View {
  const { catalog } = sources;
  const listing = listingOf(sources, url.searchParams);
  const { filters, sort, isDescending, after } = listing;
  const found = listUrls(catalog, listing);
  const shown = found.slice(0, ROWS_A_PAGE);
  const following = (row: UrlRow | undefined): QueryChanges =>
    row ? { after: row.id, from: String(row[sort]) } : {};
  // The page before ends at the row that this one follows.
  const earlier =
    after && listUrls(catalog, { ...listing, isDescending: !isDescending, limit: ROWS_A_PAGE });

  const head = SORTS.map((column) => {
    const order = column !== sort ? 'none' : isDescending ? 'descending' : 'ascending';
    const link = href(
      '/urls',
      { ...FIRST_PAGE, sort: order === 'ascending' ? `-${column}` : column },
      url.searchParams,
    );
    return markup`<th class="${column}" aria-sort="${order}"><a href="${link}">${COLUMNS[column][0]}</a></th>`;
  });
  const rows = shown.map(
    (row) =>
      markup`<tr>${SORTS.map((column) => markup`<td class="${column}">${COLUMNS[column][1](row)}</td>`)}</tr>`,
  );
  const total = after || found.length > ROWS_A_PAGE ? countUrls(catalog, filters) : found.length;
  const isFiltered = Object.keys(filters).length > 0;
  const body = markup`<h1>URLs</h1>${filterForm(url.searchParams)}
    ${note([total > 0 ? `${plural(total, 'URL')}.` : 'No URL matches.', isFiltered && markup` <a href="/urls">Show all</a>`])}
    ${shown.length > 0 && table(head, rows, 'urls')}
    ${pager(url, earlier && following(earlier[ROWS_A_PAGE - 1]), found.length > ROWS_A_PAGE && following(shown.at(-1)))}`;
  // The view refreshes itself only if running totals give its count. A scan costs too much to repeat.
  return { title: 'URLs', body, isLive: shareDone(catalog, 'listed') < 1 && isTallied(filters) };
}
