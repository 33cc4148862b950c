import { markup, type Markup } from '../../text/format/markup.js';
import { pulse } from './pulse.js';
import type { Sources, View } from './view.js';

const SECTIONS = [
  ['/', 'Overview'],
  ['/urls', 'URLs'],
  ['/broken', 'Broken links'],
  ['/audit', 'Audit'],
  ['/records', 'Records'],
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
    <form action="/search" role="search">
      <input type="search" name="q" data-key="/" value="${searchParams.get('q')}" placeholder="Search the pages" aria-label="Search the pages">
    </form>
  </header>
  <main id="main" ${view.isLive && markup`data-live`}>${view.body}</main>
  <footer>
    <span><kbd>/</kbd> search</span> <span><kbd>1</kbd>–<kbd>${SECTIONS.length}</kbd> sections</span>
    <span><kbd>j</kbd><kbd>k</kbd> rows</span> <span><kbd>f</kbd> filter</span>
    <span><kbd>p</kbd><kbd>n</kbd> pages</span> <span><kbd>[</kbd><kbd>]</kbd> tabs</span>
  </footer>
</body>
</html>`;
}
