import { savedPagesOf } from '../../store/saved-pages.js';
import { trailTo } from '../../store/trail.js';
import { byteSize, count } from '../../text/format/figures.js';
import { markup, type Content } from '../../text/format/markup.js';
import { hasText } from '../../web/page-text.js';
import { shapeName } from '../../web/url/shape.js';
import {
  copyOf,
  detailsById,
  summaryOf,
  type UrlDetails,
  type Summary,
} from '../catalog/details.js';
import { TABS } from './page-tabs.js';
import { badge, clock, notice, outsideLink, shortened, tabs, urlLink } from './parts.js';
import { href, numberIn, type Sources, type View } from './view.js';

type TabName = keyof typeof TABS;

const LONGEST_TRAIL = 10;

function facts(sources: Sources, page: UrlDetails, summary: Summary | undefined): Content {
  const { location, bytes, elapsed, at, attempts, dueAt, failedVisit: lastVisit } = page;
  const trail = trailTo(sources.catalog, page.url).slice(-LONGEST_TRAIL);
  const category = summary?.category;
  const all: Record<string, Content> = {
    'Last visit': lastVisit && markup`${badge('error', page.failure)} ${clock(lastVisit.at)}`,
    [lastVisit ? 'Kept copy' : 'Status']:
      markup`${badge(page.kind, page.outcome)} ${page.kind === 'skipped' ? sources.adviceFor(page.outcome, 'it') : (page.error ?? page.statusText)}`,
    'Parked as': page.outcome === 'barren' && shapeName(page.url),
    'Reached by':
      trail.length > 0 &&
      trail.map((url, at) => markup`${at > 0 && ' → '}${urlLink(sources, url)}`),
    'Redirects to': location && urlLink(sources, location),
    Type: page.type,
    Size: bytes >= 0 && byteSize(bytes),
    Depth: String(page.depth),
    Time: elapsed >= 0 && `${count(Math.round(elapsed))} ms`,
    Attempts: attempts > 1 && attempts,
    Fetched: at >= 0 && clock(at),
    'Due again': dueAt && clock(dueAt),
    Robots: [page.noindex && 'noindex', page.nofollow && 'nofollow'].filter(Boolean).join(', '),
    Language: summary?.language,
    Category: category && markup`<a href="${href('/urls', { category })}">${category}</a>`,
    File: page.file,
    Description: summary && shortened(summary.description),
  };
  return Object.entries(all).map(
    ([name, value]) => Boolean(value) && markup`<div><dt>${name}</dt><dd>${value}</dd></div>`,
  );
}

/** Says so if the saved copy is not what the site gives now. */
function staleness({ kind, status, failure, failedVisit, file, at }: UrlDetails): Content {
  if (failure) {
    return notice(
      `The last visit failed (${failedVisit?.error ?? failure}). What is shown here was fetched on ${clock(at)}.`,
    );
  }
  const change = { error: 'is gone', redirect: 'has moved' }[kind as string];
  return (
    file &&
    change &&
    notice(`This page ${change} (${status}). The reader and the source show its last saved copy.`)
  );
}

function usualTab({ kind, type, file }: UrlDetails): TabName {
  if (!file) return kind === 'ok' ? 'out' : 'in';
  return kind !== 'ok' || hasText(type) || type.startsWith('image/') ? 'text' : 'source';
}

/** The library drops a page that is gone, but its saved copy still has its title. */
async function lastTitle({ dir, catalog, readers }: Sources, page: UrlDetails): Promise<string> {
  const saved = savedPagesOf(dir, catalog, 'crawl');
  const copy = page.kind !== 'ok' && copyOf(saved, page);
  return copy ? readers.run('titleOf', { saved, copy }).catch(() => '') : '';
}

export async function pageView(sources: Sources, url: URL): Promise<View | undefined> {
  const page = detailsById(sources.catalog, numberIn(url.searchParams, 'id'));
  if (!page) return undefined;
  const asked = url.searchParams.get('tab') ?? '';
  const current = Object.hasOwn(TABS, asked) ? (asked as TabName) : usualTab(page);
  const links = Object.entries(TABS).map(
    ([tab, [name]]) => [name, href('/page', { id: page.id, tab }), tab === current] as const,
  );
  const tab = await TABS[current][1](sources, page, url);
  const summary = summaryOf(sources.library, page.id);
  const title = shortened((summary ? summary.title : await lastTitle(sources, page)) || page.url);
  const body = markup`<h1>${title}</h1><p class="address">${outsideLink(page.url, page.url)}</p>
    ${staleness(page)}<dl class="card facts">${facts(sources, page, summary)}</dl>
    ${tabs('About this page', links)}${tab.body}`;
  return { title, body, isLive: tab.isLive };
}
