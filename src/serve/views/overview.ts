import type { Database } from '../../store/database.js';
import { parkedShapesOf, type ParkedShape } from '../../store/parked.js';
import { byteSize, count } from '../../text/format/figures.js';
import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { idOfUrl } from '../catalog/details.js';
import {
  depthsOf,
  failuresOf,
  firstUrl,
  outcomesOf,
  rateOf,
  totalsOf,
} from '../catalog/overview.js';
import { barChart, rateChart, type Bar } from './charts.js';
import { note, card } from './parts.js';
import { href, type Sources, type View } from './view.js';

const RATE_COLUMNS = 90;
/** Greater depths share its bar. */
const DEEPEST = 15;

const PARKED_SHAPES = 30;
const parkedAt = new WeakMap<Database, { readonly urls: number; readonly shapes: ParkedShape[] }>();

/** They are counted again only when the number of barren URLs has changed, as the view is live. */
function parkedIn(catalog: Database, urls: number): ParkedShape[] {
  if (urls > 0 && parkedAt.get(catalog)?.urls !== urls)
    parkedAt.set(catalog, { urls, shapes: parkedShapesOf(catalog).slice(0, PARKED_SHAPES) });
  return urls > 0 ? parkedAt.get(catalog)!.shapes : [];
}

const barCard = (title: string, bars: readonly Bar[], empty: Content = 'None yet.'): Markup =>
  card(title, bars.length > 0 ? barChart(bars) : note(empty));

export function overviewView({ catalog, background }: Sources): View {
  const { fetched, broken, skipped, queued, bytes, latest } = totalsOf(catalog);
  const figures = [
    ['Fetched', count(fetched), 'ok', '/urls?kind=fetched&sort=-at'],
    ['Queued', count(queued), 'queued', '/urls?kind=queued'],
    ['Broken', count(broken), broken > 0 ? 'error' : 'skipped', '/broken'],
    ['Skipped', count(skipped), 'skipped', '/urls?kind=skipped'],
    ['Saved', byteSize(bytes), 'plain', '/urls?kind=saved&sort=-bytes'],
  ].map(
    ([name, value, tone, link]) =>
      markup`<a class="card figure ${tone}" data-row href="${link}"><span>${name}</span> <b>${value}</b></a>`,
  );
  const outcomes = outcomesOf(catalog).map(({ kind, outcome, urls }) => ({
    label: outcome,
    value: urls,
    tone: kind,
    link: href('/urls', { kind, outcome }),
  }));
  const statuses = outcomes.filter(({ tone }) => tone !== 'skipped');
  const skips = outcomes.filter(({ tone }) => tone === 'skipped');
  const failures = failuresOf(catalog).map(({ failure, urls }) => ({
    label: failure,
    value: urls,
    tone: 'error',
    link: href('/urls', { kind: 'failing', outcome: failure }),
  }));
  const depths = depthsOf(catalog, DEEPEST).map(({ depth, urls }) => {
    const range = depth < DEEPEST ? depth : `${depth}+`;
    return {
      label: `Depth ${range}`,
      value: urls,
      link: href('/urls', { kind: 'in-scope', depth: range }),
    };
  });
  const categories = background.analysis.categories.map(({ category, pages }) => ({
    label: category,
    value: pages,
    tone: 'sitemap',
    link: href('/urls', { category }),
  }));
  const parked = parkedIn(catalog, skips.find(({ label }) => label === 'barren')?.value ?? 0).map(
    ({ shape, urls, example }) => ({
      label: shape,
      value: urls,
      tone: 'skipped',
      link: href('/page', { id: idOfUrl(catalog, example) }),
    }),
  );
  const body = markup`<h1>${firstUrl(catalog) ?? 'An empty crawl'}</h1>
    <div class="figures">${figures}</div>
    ${card('Rate', latest ? rateChart(rateOf(catalog, latest, RATE_COLUMNS)) : note('Nothing is fetched yet.'))}
    <div class="charts">
      ${barCard('Statuses', statuses)}
      ${failures.length > 0 && barCard('Failing, with a kept copy', failures)}
      ${barCard('Depths', depths)}
      ${barCard('Categories', categories, markup`None yet. <code>rxcrawl classify</code> gives each page one.`)}
      ${skips.length > 0 && barCard('Reasons for skips', skips)}
      ${parked.length > 0 && barCard('Parked as barren', parked)}
    </div>`;
  return { title: 'Overview', body, isLive: true };
}
