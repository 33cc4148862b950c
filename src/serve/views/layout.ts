import { shareDone } from '../catalog/cataloguer.js';
import { totalsOf } from '../catalog/overview.js';
import { count, plural } from '../../text/format/figures.js';
import { markup, type Markup } from '../../text/format/markup.js';
import type { Sources, View } from './view.js';

const SECTIONS = [
  ['/', 'Overview'],
  ['/urls', 'URLs'],
  ['/broken', 'Broken links'],
] as const;

/** A crawl counts as running for this many seconds after a fetch. */
const RECENT = 5;

/** The line in the header that says what is going on. */
export function pulse({ catalog, background }: Sources): Markup {
  const { ok, redirect, error, latest = 0 } = totalsOf(catalog);
  const listed = shareDone(catalog, 'listed');
  const { pending } = background.analysis;
  const isCrawling = Date.now() / 1000 - latest < RECENT;
  const words = [
    isCrawling && 'Crawling',
    listed < 1
      ? `Reading the crawl: ${Math.floor(listed * 100)}%`
      : `${count(ok + redirect + error)} fetched`,
    background.problem ?? (pending > 0 && `${plural(pending, 'page')} to analyse`),
  ];
  const tone = background.problem ? 'error' : isCrawling ? 'ok' : 'skipped';
  return markup`<p id="pulse" class="${tone}">${words.filter(Boolean).join(' · ')}</p>`;
}

export function layout(sources: Sources, { pathname, searchParams }: URL, view: View): Markup {
  const sections = SECTIONS.map(
    ([path, name], at) =>
      markup`<a href="${path}" data-key="${at + 1}" aria-current="${path === pathname ? 'page' : 'false'}">${name}</a>`,
  );
  return markup`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${view.title} · rxcrawl</title>
  <link rel="icon" href="/icon.svg">
  <link rel="stylesheet" href="/style.css">
  <script type="module" src="/script.js"></script>
</head>
<body>
  <a class="skip button" href="#main">Skip to the content</a>
  <header>
    <b><img src="/icon.svg" alt="" width="22" height="22">rxcrawl</b>
    <nav aria-label="Sections">${sections}</nav>
    ${pulse(sources)}
    <form action="/search" role="search">
      <input type="search" name="q" data-key="/" value="${searchParams.get('q')}" placeholder="Search the pages" aria-label="Search the pages">
    </form>
  </header>
  <main id="main" ${view.isLive && markup`data-live`}>${view.body}</main>
  <footer>
    <span><kbd>/</kbd> search</span> <span><kbd>1</kbd><kbd>2</kbd><kbd>3</kbd> sections</span>
    <span><kbd>j</kbd><kbd>k</kbd> rows</span> <span><kbd>f</kbd> filter</span>
    <span><kbd>n</kbd> next page</span> <span><kbd>[</kbd><kbd>]</kbd> tabs</span>
  </footer>
</body>
</html>`;
}
