import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { cutEnd } from '../../text/format/printable.js';
import type { Snippet } from '../../text/search/snippet.js';
import type { Entry } from '../catalog/catalog.js';
import { shareDone } from '../catalog/cataloguer.js';
import { href, type Sources } from './view.js';

export const badge = (tone: string, text: string): Markup =>
  markup`<span class="badge ${tone}">${text}</span>`;

export const statusBadge = ({ kind, outcome, failure }: Entry): Markup =>
  failure
    ? markup`${badge('error', failure)} <span class="soft">copy kept</span>`
    : badge(kind, outcome);

export const pageLink = ({ id, url }: Pick<Entry, 'id' | 'url'>): Markup =>
  markup`<a data-row href="${href('/page', { id })}">${url}</a>`;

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

export const highlighted = (text: string, highlights: Snippet['highlights']): Content => [
  highlights.map(([start, end], at) => [
    text.slice(highlights[at - 1]?.[1] ?? 0, start),
    markup`<mark>${text.slice(start, end)}</mark>`,
  ]),
  text.slice(highlights.at(-1)?.[1] ?? 0),
];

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
