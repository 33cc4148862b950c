import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { cutEnd } from '../../text/format/printable.js';
import { cutAtHighlights, type Snippet } from '../../text/search/snippet.js';
import type { UrlRow } from '../catalog/catalog.js';
import { shareDone } from '../catalog/cataloguer.js';
import { idOfUrl } from '../catalog/details.js';
import { urlRowById } from '../catalog/listing.js';
import { givenAs, targetIn } from '../catalog/referrers.js';
import { href, type Sources } from './view.js';

export const badge = (tone: string, text: string): Markup =>
  markup`<span class="badge ${tone}">${text}</span>`;

export const statusBadge = ({ kind, outcome, failure }: UrlRow): Markup =>
  failure
    ? markup`${badge('error', failure)} <span class="soft">copy kept</span>`
    : badge(kind, outcome);

export const pageLink = ({ id, url }: Pick<UrlRow, 'id' | 'url'>): Markup =>
  markup`<a data-row href="${href('/page', { id })}">${url}</a>`;

/** A URL, as a link to its view if the crawl has it. Only a link that `isRow` is a stop for the keys j and k. */
export function urlLink({ catalog }: Sources, url: string, isRow = true, tab?: string): Content {
  const id = idOfUrl(catalog, url);
  const link = href('/page', { id, tab });
  return id ? markup`<a ${isRow && markup`data-row`} href="${link}">${url}</a>` : url;
}

/** A link out of the crawl. A skipped URL can have any scheme, and only the web's are safe to follow. */
export const outsideLink = (url: string, text: Content): Content =>
  /^(https?:\/\/|mailto:)/.test(url)
    ? markup`<a class="outside" href="${url}" target="_blank" rel="noreferrer">${text}</a>`
    : text;

/** A page may put a whole article in its title, its description or a heading. */
export const shortened = (text: string): string => cutEnd(text, 300);

export const note = (text: Content): Markup => markup`<p class="note">${text}</p>`;

/** A highlighted note, for what the reader must know before trusting the rest of the view. */
export const notice = (text: Content): Markup =>
  markup`<p class="notice" role="status">${text}</p>`;

/** A time in the local zone, such as `2026-03-01 14:05:09`, which is how the Swedish locale writes it. */
export const clock = (at: number): string => new Date(at).toLocaleString('sv-SE');

/** @param layout `stacked` puts a row's cells one under the other on a narrow screen. */
export const table = (
  head: Content,
  rows: Content,
  layout?: 'stacked' | 'urls' | 'records',
): Markup =>
  markup`<div class="card scroller ${layout}"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>`;

export const tabs = (
  label: string,
  links: readonly (readonly [text: Content, link: string, isCurrent: boolean])[],
): Markup =>
  markup`<nav class="tabs" aria-label="${label}">${links.map(
    ([text, link, isCurrent]) =>
      markup`<a href="${link}" aria-current="${isCurrent ? 'page' : 'false'}">${text}</a>`,
  )}</nav>`;

export const highlighted = (text: string, highlights: Snippet['highlights']): Content =>
  cutAtHighlights(text, highlights).map(([piece, isMarked]) =>
    isMarked ? markup`<mark>${piece}</mark>` : piece,
  );

/** Asks for the reverse link index. Until that is whole, gives a notice that says so. */
export function linksNotice({ catalog, background }: Sources): Markup | undefined {
  background.needLinks();
  const share = shareDone(catalog, 'linked');
  return share < 1 ? notice(`Indexing links: ${Math.floor(share * 100)}% so far.`) : undefined;
}

/** A notice, for as long as the library is behind the crawl. */
export const analysisNotice = ({ analyser }: Sources): Markup | undefined =>
  analyser.isUpToDate
    ? undefined
    : notice(
        'These results are partial, as pages are still being analysed. They will complete here.',
      );

export const card = (title: string, content: Content): Markup =>
  markup`<section class="card"><h2>${title}</h2>${content}</section>`;

/** Why a URL gave no page. Undefined if it gave one. */
export function whyNoPage({ kind, outcome }: UrlRow): string | undefined {
  const reasons: Partial<Record<UrlRow['kind'], string>> = {
    queued: 'It is not fetched yet',
    skipped: 'It was skipped, and so never fetched',
    failed: outcome === 'invalid-url' ? 'It is no valid URL' : 'The request for it failed',
    redirect: 'It is a redirect',
    error: `It answers ${outcome}`,
  };
  return reasons[kind];
}

export function noCopy({ remedies }: Sources, page: UrlRow): Markup {
  const why = whyNoPage(page);
  const unsaved = `It was fetched but not saved. ${remedies.savePages}.`;
  return note(why ? `${why}. There is no page to show.` : unsaved);
}

const GIVEN = {
  seed: 'It is a seed of the crawl.',
  listed: 'A sitemap lists it.',
  sitemap: 'It was taken for a sitemap.',
};

/** Why the crawl has a URL, other than for a link. `aliases` are as `aliasesOf` gives them. */
export function whyGiven({ catalog }: Sources, aliases: readonly number[]): string | undefined {
  const role = givenAs(catalog, aliases);
  return role && GIVEN[role];
}

/** The redirect that a page links to, if it does not link to the URL itself. */
export function via({ catalog }: Sources, page: number, aliases: readonly number[]): Content {
  const id = aliases.length > 1 ? targetIn(catalog, page, aliases) : undefined;
  if (id === undefined || id === aliases[0]) return undefined;
  return markup`<div class="soft">by way of <a href="${href('/page', { id })}">${urlRowById(catalog, id).url}</a></div>`;
}
