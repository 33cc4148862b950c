import { KINDS, type Entry } from '../catalog/catalog.js';
import { shareDone } from '../catalog/cataloguer.js';
import { listEntries, SORTS, type Filter, type Listing, type Sort } from '../catalog/listing.js';
import { byteSize, count } from '../../text/format/figures.js';
import {
  badge,
  clock,
  KIND_NAMES,
  note,
  paged,
  pageLink,
  pager,
  ROWS_A_PAGE,
  table,
} from './parts.js';
import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { href, numberIn, type Sources, type View } from './view.js';

const COLUMNS: Record<Sort, readonly [name: string, cell: (entry: Entry) => Content]> = {
  id: ['#', ({ id }) => id],
  outcome: ['Status', badge],
  url: ['URL', pageLink],
  type: ['Type', ({ type }) => type],
  depth: ['Depth', ({ depth }) => depth],
  bytes: ['Size', ({ bytes }) => bytes >= 0 && byteSize(bytes)],
  elapsed: ['Time', ({ elapsed }) => elapsed >= 0 && `${count(Math.round(elapsed))} ms`],
  at: ['Fetched', ({ at }) => at >= 0 && clock(at)],
};

const FIELDS = { text: 'URL contains', outcome: 'Status', type: 'Type', depth: 'Depth' };

function listingOf(query: URLSearchParams): Listing {
  const order = query.get('sort') ?? '';
  const id = numberIn(query, 'after');
  const filters = [...Object.keys(FIELDS), 'kind']
    .map((name) => [name, query.get(name)?.trim() ?? ''] as const)
    .filter(([, value]) => value !== '');
  return {
    filters: Object.fromEntries(filters),
    sort: SORTS.find((sort) => sort === order.replace(/^-/, '')) ?? 'id',
    isDescending: order.startsWith('-'),
    after: id > 0 ? { id, value: query.get('from') ?? '' } : undefined,
    limit: ROWS_A_PAGE + 1,
  };
}

function filterForm({ filters, sort, isDescending }: Listing): Markup {
  const fields = Object.entries(FIELDS).map(
    ([name, label]) =>
      markup`<label>${label}<input name="${name}" value="${filters[name as Filter]}" ${name === 'text' && markup`data-key="f"`}></label>`,
  );
  const kinds = KINDS.map(
    (kind) =>
      markup`<option value="${kind}" ${kind === filters.kind && markup`selected`}>${KIND_NAMES[kind]}</option>`,
  );
  return markup`<form class="filters" action="/urls">
    ${fields}<label>Show<select name="kind"><option value="">All</option>${kinds}</select></label>
    <input type="hidden" name="sort" value="${isDescending && '-'}${sort}"><button>Filter</button>
  </form>`;
}

export function urls({ catalog }: Sources, url: URL): View {
  const listing = listingOf(url.searchParams);
  const { sort, isDescending } = listing;
  const { shown, last } = paged(listEntries(catalog, listing));
  const head = SORTS.map((column) => {
    const order = column !== sort ? 'none' : isDescending ? 'descending' : 'ascending';
    const link = href('/urls', {
      ...listing.filters,
      sort: order === 'ascending' ? `-${column}` : column,
    });
    return markup`<th class="${column}" aria-sort="${order}"><a href="${link}">${COLUMNS[column][0]}</a></th>`;
  });
  const rows = shown.map(
    (entry) =>
      markup`<tr>${SORTS.map((column) => markup`<td class="${column}">${COLUMNS[column][1](entry)}</td>`)}</tr>`,
  );
  const body = markup`<h1>URLs</h1>${filterForm(listing)}
    ${shown.length > 0 ? table(head, rows) : note('No URL matches.')}
    ${pager(url, last && { after: last.id, from: String(last[sort]) })}`;
  // A filter can cost a scan, which is too much to repeat.
  const isLive = Object.keys(listing.filters).length === 0 && shareDone(catalog, 'listed') < 1;
  return { title: 'URLs', body, isLive };
}
