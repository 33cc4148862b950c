import { markup, type Markup } from '../../text/format/markup.js';
import type { Sources, View } from './view.js';
import { isBeingWritten } from '../../store/folder.js';
import { changeMark } from '../../store/read-only.js';
import { count, plural } from '../../text/format/figures.js';
import { shareDone } from '../catalog/cataloguer.js';
import { hasWorkLeft, totalsOf } from '../catalog/overview.js';

const SECTIONS = [
  ['/', 'Overview'],
  ['/urls', 'URLs'],
  ['/broken', 'Broken links'],
  ['/audit', 'Audit'],
  ['/records', 'Records'],
  ['/changes', 'Changes'],
] as const;

export function layout(
  sources: Sources | undefined,
  { pathname, searchParams }: URL,
  view: View,
): Markup {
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
    <form action="/search" role="search" autocomplete="off">
      <input type="search" name="q" data-key="/" value="${searchParams.get('q')}" placeholder="Search the pages" aria-label="Search the pages">
    </form>
  </header>
  <main id="main" ${view.isLive && markup`data-live`}>${view.body}</main>
  <p id="newer" role="status" hidden><button>Show the new rows</button></p>
  <footer>
    <span><kbd>/</kbd> search</span> <span><kbd>1</kbd>–<kbd>${SECTIONS.length}</kbd> sections</span>
    <span><kbd>j</kbd><kbd>k</kbd> rows</span> <span><kbd>f</kbd> filter</span>
    <span><kbd>p</kbd><kbd>n</kbd> pages</span> <span><kbd>[</kbd><kbd>]</kbd> tabs</span>
  </footer>
</body>
</html>`;
}

const TONES = { Crawling: 'queued busy', Stopped: 'redirect', Finished: 'ok' };

function stateOf({ dir, catalog }: Sources): keyof typeof TONES {
  if (isBeingWritten(dir)) return 'Crawling';
  return hasWorkLeft(catalog) ? 'Stopped' : 'Finished';
}

/** The line in the header that says what is going on. Its `data-version` changes with the rows of the lists. */
export function pulse(sources: Sources | undefined): Markup {
  if (!sources) return markup`<p id="pulse" class="skipped">Waiting</p>`;
  const { catalog, background } = sources;
  const state = stateOf(sources);
  const { fetched, queued } = totalsOf(catalog);
  const listed = shareDone(catalog, 'listed');
  const { pending } = background.analysis;
  const words = [
    state,
    listed < 1 ? `Reading the crawl: ${Math.floor(listed * 100)}%` : `${count(fetched)} fetched`,
    listed === 1 && queued > 0 && `${count(queued)} queued`,
    background.problem ?? (pending > 0 && `${plural(pending, 'page')} to analyse`),
  ];
  const tone = background.problem ? 'error' : TONES[state];
  return markup`<p id="pulse" class="${tone}" data-version="${changeMark(catalog, 'main')}">${words.filter(Boolean).join(' · ')}</p>`;
}
