import { idOfUrl, pageById, summaryOf, type Page, type Summary } from '../catalog/page.js';
import { isHtml } from '../../web/http/content-type.js';
import { byteSize, count } from '../../text/format/figures.js';
import { adviceFor } from '../../pipeline/report/reasons.js';
import { TABS } from './page-tabs.js';
import { badge, clock, pageLink } from './parts.js';
import { markup, type Content } from '../../text/format/markup.js';
import { href, numberIn, type Sources, type View } from './view.js';

function facts({ catalog }: Sources, page: Page, summary: Summary | undefined): Content {
  const { location, bytes, elapsed, at, attempts, dueAt } = page;
  const target = location === null ? undefined : idOfUrl(catalog, location);
  const all: Record<string, Content> = {
    Status: markup`${badge(page)} ${page.kind === 'skipped' ? adviceFor(page.outcome, 'it') : (page.error ?? page.statusText)}`,
    'Redirects to': location && (target ? pageLink({ id: target, url: location }) : location),
    Type: page.type,
    Size: bytes >= 0 && byteSize(bytes),
    Depth: String(page.depth),
    Time: elapsed >= 0 && `${count(Math.round(elapsed))} ms`,
    Attempts: attempts > 1 && attempts,
    Fetched: at >= 0 && clock(at),
    'Due again': dueAt && clock(dueAt),
    Robots: [page.noindex && 'noindex', page.nofollow && 'nofollow'].filter(Boolean).join(', '),
    Language: summary?.language,
    Category: summary?.category,
    File: page.file,
    Description: summary?.description,
  };
  return Object.entries(all).map(
    ([name, value]) => Boolean(value) && markup`<div><dt>${name}</dt><dd>${value}</dd></div>`,
  );
}

export function pageView(sources: Sources, url: URL): View | undefined {
  const page = pageById(sources.catalog, numberIn(url.searchParams, 'id'));
  if (!page) return undefined;
  const summary = summaryOf(sources.library, page.id);
  const asked = url.searchParams.get('tab') ?? '';
  const usual = page.kind !== 'ok' ? 'in' : isHtml(page.type) ? 'text' : 'source';
  const current = Object.hasOwn(TABS, asked) ? (asked as keyof typeof TABS) : usual;
  const tabs = Object.entries(TABS).map(
    ([tab, [name]]) =>
      markup`<a href="${href('/page', { id: page.id, tab })}" aria-current="${tab === current ? 'page' : 'false'}">${name}</a>`,
  );
  const tab = TABS[current][1](sources, page, url);
  const title = summary?.title || page.url;
  // A skipped URL can have any scheme.
  const address = /^https?:\/\//.test(page.url)
    ? markup`<a href="${page.url}" target="_blank" rel="noreferrer">${page.url} ↗</a>`
    : page.url;
  const body = markup`<h1>${title}</h1><p class="address">${address}</p>
    <dl class="card facts">${facts(sources, page, summary)}</dl>
    <nav class="tabs" aria-label="About this page">${tabs}</nav>${tab.body}`;
  return { title, body, isLive: tab.isLive };
}
