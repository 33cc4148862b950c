import { messageOf } from '../../errors.js';
import {
  countLinksIn,
  countVisits,
  duplicatesOf,
  linksIn,
  linksOut,
  mainTextOf,
  sourceOf,
  summaryOf,
  type Page,
  type Placed,
} from '../catalog/page.js';
import { changesSince, type ChangeRecord } from '../../recrawl/history.js';
import { savedPagesOf } from '../../store/saved-pages.js';
import { diffOf } from '../../recrawl/changes-report.js';
import { byteSize, count, plural } from '../../text/format/figures.js';
import {
  awaitLinks,
  badge,
  clock,
  note,
  paged,
  pageLink,
  pager,
  ROWS_A_PAGE,
  table,
} from './parts.js';
import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { numberIn, type Sources, type View } from './view.js';

type Tab = (sources: Sources, page: Page, url: URL) => Pick<View, 'body' | 'isLive'>;

/** Of a main text in characters, and of a source in bytes. */
const MOST_TEXT = 1024 * 1024;
const CHANGES_A_PAGE = 10;
const TEXTUAL = /^text\/|json|xml|script/;
const NOT_SAVED = { body: note('No body is saved for this URL.') };

function linkList(
  url: URL,
  empty: string,
  find: (after: number, limit: number) => Placed[],
): Content {
  const { shown, last } = paged(find(numberIn(url.searchParams, 'after'), ROWS_A_PAGE + 1));
  if (shown.length === 0) return note(empty);
  const rows = shown.map(
    (link) => markup`<tr><td class="outcome">${badge(link)}</td>
      <td class="url">${pageLink(link)} ${link.embedded === 1 && markup`<span class="soft">embedded</span>`}</td>
      <td class="type">${link.type}</td></tr>`,
  );
  return [
    table(markup`<th>Status</th><th>URL</th><th>Type</th>`, rows),
    pager(url, last && { after: last.place }),
  ];
}

const text: Tab = ({ library }, { id, file, kind }) => {
  const summary = summaryOf(library, id);
  if (!summary)
    return file && kind === 'ok' ? { body: note('Not analysed yet.'), isLive: true } : NOT_SAVED;
  const main = mainTextOf(library, id, MOST_TEXT);
  if (!main) return { body: note(summary.problem ?? 'It has no main text.') };
  const lines = main.split('\n').map((line) => markup`<p>${line}</p>`);
  const cut = main.length >= MOST_TEXT && note(`The first ${count(MOST_TEXT)} characters.`);
  return {
    body: markup`${cut}<article class="card" dir="auto" lang="${summary.language}">${lines}</article>`,
  };
};

const source: Tab = ({ dir, catalog }, { file, type, bytes, headers }) => {
  if (!file) return NOT_SAVED;
  if (!TEXTUAL.test(type)) return { body: note(`It is not text. The file is ${file}.`) };
  try {
    const code = sourceOf(
      savedPagesOf(dir, catalog, 'crawl'),
      file,
      headers['content-type'] ?? type,
      MOST_TEXT,
    );
    const cut =
      bytes > MOST_TEXT && note(`The first ${byteSize(MOST_TEXT)} of ${byteSize(bytes)}.`);
    return { body: markup`${cut}<pre class="card"><code>${code}</code></pre>` };
  } catch (error) {
    return { body: note(`Cannot read the saved file: ${messageOf(error)}`) };
  }
};

const headers: Tab = (_sources, page) => {
  const rows = Object.entries(page.headers).map(
    ([name, value]) =>
      markup`<tr><td class="name">${name}</td><td class="url"><code>${String(value)}</code></td></tr>`,
  );
  return {
    body:
      rows.length > 0
        ? table(markup`<th>Header</th><th>Value</th>`, rows)
        : note('No answer is stored.'),
  };
};

const incoming: Tab = (sources, { id }, url) => {
  const waiting = awaitLinks(sources);
  if (waiting) return { body: waiting, isLive: true };
  const total = countLinksIn(sources.catalog, id);
  const list = linkList(url, 'No page links here.', (...range) =>
    linksIn(sources.catalog, id, ...range),
  );
  return { body: [total > 0 && note(`Linked from ${plural(total, 'URL')}.`), list] };
};

const outgoing: Tab = ({ catalog }, { id }, url) => ({
  body: linkList(url, 'It has no links.', (...range) => linksOut(catalog, id, ...range)),
});

const duplicates: Tab = ({ library }, { id }, url) => ({
  body: linkList(url, 'No duplicate is known.', (...range) => duplicatesOf(library, id, ...range)),
});

function changeCard(record: ChangeRecord): Markup {
  const lines = diffOf(record)
    ?.split('\n')
    .map((line) =>
      line.startsWith('+')
        ? markup`<ins>${line}</ins>`
        : line.startsWith('-')
          ? markup`<del>${line}</del>`
          : markup`<span>${line}</span>`,
    );
  const tone = { new: 'ok', changed: 'redirect', gone: 'error' }[record.change];
  return markup`<section class="card"><h2><span class="badge ${tone}">${record.change}</span> ${clock(record.at)}</h2>
    ${lines && markup`<pre class="diff">${lines}</pre>`}</section>`;
}

const history: Tab = ({ catalog }, { id }, url) => {
  const visits = countVisits(catalog, id);
  if (visits === 0)
    return { body: note(markup`Not visited again yet. <code>rxcrawl recrawl</code> does that.`) };
  const after = numberIn(url.searchParams, 'after');
  const changes = [...changesSince(catalog, 0, id)].reverse();
  const { shown, last } = paged(changes.slice(after), CHANGES_A_PAGE);
  return {
    body: [
      note(`${plural(changes.length, 'change')} in ${plural(visits, 'visit')}.`),
      shown.map(changeCard),
      pager(url, last && { after: after + CHANGES_A_PAGE }),
    ],
  };
};

export const TABS = {
  text: ['Main text', text],
  source: ['Source', source],
  headers: ['Headers', headers],
  in: ['Links in', incoming],
  out: ['Links out', outgoing],
  duplicates: ['Duplicates', duplicates],
  history: ['History', history],
} as const;
