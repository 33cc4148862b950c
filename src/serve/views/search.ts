import { correctionsLine } from '../../library/search/report.js';
import { search, type SearchHit } from '../../library/search/search.js';
import { plural } from '../../text/format/figures.js';
import { markup, type Content } from '../../text/format/markup.js';
import { idOfDocument } from '../catalog/page.js';
import { note, paged, pager } from './parts.js';
import { href, numberIn, type Sources, type View } from './view.js';

const HITS_A_PAGE = 20;
const MOST_HITS = 200;

const highlighted = ({ snippet, highlights }: SearchHit): Content => [
  highlights.map(([start, end], at) => [
    snippet.slice(highlights[at - 1]?.[1] ?? 0, start),
    markup`<mark>${snippet.slice(start, end)}</mark>`,
  ]),
  snippet.slice(highlights.at(-1)?.[1] ?? 0),
];

export function results({ library, background }: Sources, url: URL): View {
  const { searchParams } = url;
  const words = searchParams.get('q')?.trim() ?? '';
  const category = searchParams.get('category') || undefined;
  const after = Math.min(numberIn(searchParams, 'after'), MOST_HITS - HITS_A_PAGE);
  const end = after + HITS_A_PAGE;
  const { shown, last } = paged(
    search(library, words, { category, limit: end + 1, near: true }).slice(after),
    HITS_A_PAGE,
  );

  const hits = shown.map((hit) => {
    const id = idOfDocument(library, hit.url);
    return markup`<li class="card">
      <h2><a data-row href="${href('/page', { id })}">${hit.title || hit.url}</a></h2>
      <div class="soft"><a href="${hit.section.url}" rel="noreferrer">${hit.section.url}</a>
        ${!hit.title.includes(hit.section.heading) && markup`<strong>${hit.section.heading}</strong>`}
        ${hit.near && markup`<span class="badge">near match</span>`}
        ${hit.category && markup`<span class="badge sitemap">${hit.category}</span>`}
        ${hit.duplicates > 0 && markup`<a href="${href('/page', { id, tab: 'duplicates' })}">+${plural(hit.duplicates, 'duplicate')}</a>`}
      </div>
      <p>${highlighted(hit)}</p>
    </li>`;
  });
  const { categories } = background.analysis;
  const tabs = [undefined, ...categories.map((known) => known.category)].map(
    (name) =>
      markup`<a href="${href('/search', { q: words, category: name })}" aria-current="${name === category ? 'page' : 'false'}">${name ?? 'All'}</a>`,
  );
  const advice = markup`${words && 'No page matches. '}A query can have <code>"a phrase"</code>, <code>-unwanted</code>, <code>prefix*</code> and <code>this OR that</code>.`;
  const corrected = correctionsLine(shown);
  const title = words ? `Search: ${words}` : 'Search';
  const body = markup`<h1>${title}</h1>
    ${categories.length > 0 && markup`<nav class="tabs" aria-label="Categories">${tabs}</nav>`}
    ${corrected && note(corrected)}
    ${hits.length > 0 ? markup`<ol class="hits">${hits}</ol>` : note(advice)}
    ${pager(url, last && end < MOST_HITS ? { after: end } : undefined)}`;
  // The page that is looked for may be about to arrive.
  return { title, body, isLive: shown.every((hit) => hit.near) && words !== '' };
}
