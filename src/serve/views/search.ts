import { phrasesOf } from '../../analysis/search/matches.js';
import { correctionsLine } from '../../analysis/search/report.js';
import { matchesOf, type Match, type SearchHit } from '../../analysis/search/search.js';
import { isBeingWritten } from '../../store/folder.js';
import { count, plural } from '../../text/format/figures.js';
import { markup, type Markup } from '../../text/format/markup.js';
import { idOfDocument } from '../catalog/details.js';
import { pageOf } from './paging.js';
import { analysisNotice, badge, highlighted, note, shortened, tabs } from './parts.js';
import { hitLink } from './reader.js';
import { href, type Sources, type View } from './view.js';

const HITS_A_PAGE = 20;
const MAX_HITS = 200;

function hitCard({ library }: Sources, hit: SearchHit, { query }: Match): Markup {
  const { url, title, section, snippet, near, category, duplicates } = hit;
  const mark = phrasesOf(query)
    .map(({ text, isPrefix }) => (isPrefix ? text : `"${text}"`))
    .join(' ');
  const id = idOfDocument(library, url);
  return markup`<li class="card">
    <h2><a data-row href="${hitLink(id, hit, mark)}">${shortened(title || url)}</a></h2>
    ${!title.includes(section.heading) && markup`<div class="section">${shortened(section.heading)}</div>`}
    <div class="soft">${section.url}
      ${near && badge('redirect', 'near match')} ${category && badge('sitemap', category)}
      ${duplicates > 0 && markup`<a href="${href('/page', { id, tab: 'duplicates' })}">+${plural(duplicates, 'duplicate')}</a>`}
    </div>
    <p>${highlighted(snippet, hit.highlights)}</p>
  </li>`;
}

function totalLine(hits: readonly Match[]): string {
  const near = hits.filter(({ isNear }) => isNear).length;
  const total =
    hits.length === MAX_HITS ? `The best ${MAX_HITS} pages` : plural(hits.length, 'page');
  return `${total}${near > 0 ? `, ${count(near)} of them near` : ''}.`;
}

export function searchView(sources: Sources, url: URL): View {
  const { searchParams } = url;
  const words = searchParams.get('q')?.trim() ?? '';
  const category = searchParams.get('category') || undefined;
  // This is asked before the search. Otherwise the analysis could end in between, and partial results pass for whole.
  const partial = words ? analysisNotice(sources) : undefined;
  const hits = matchesOf(sources.library, words, { category, limit: MAX_HITS }, HITS_A_PAGE);
  const [matches, pager] = pageOf(url, hits, HITS_A_PAGE);
  const shown = matches.map(({ hit }) => hit());

  const categories = sources.background.analysis.categories.map((known) => known.category);
  const choices = [undefined, ...categories].map(
    (name) =>
      [name ?? 'All', href('/search', { q: words, category: name }), name === category] as const,
  );
  const advice = markup`${words && 'No page matches. '}A query can have <code>"a phrase"</code>, <code>-unwanted</code>, <code>prefix*</code> and <code>this OR that</code>.`;
  const title = words ? `Search: ${words}` : 'Search';
  const body = markup`<h1>${title}</h1>${partial}
    ${categories.length > 0 && tabs('Categories', choices)}
    ${note(hits.length > 0 ? [totalLine(hits), ' ', correctionsLine(shown)] : advice)}
    <ol class="hits">${shown.map((hit, at) => hitCard(sources, hit, matches[at]!))}</ol>${pager}`;
  // A running crawl may be about to bring the page that is looked for.
  const isLive =
    partial !== undefined ||
    (words !== '' && hits.every(({ isNear }) => isNear) && isBeingWritten(sources.dir));
  return { title, body, isLive };
}
