import { interruptible } from '../../interruption.js';
import { streamFolder } from '../../store/folder.js';
import { markup, type Markup } from '../../text/format/markup.js';
import { cutEnd } from '../../text/format/printable.js';
import { atomFeed } from '../../watch/atom.js';
import { noticesOf, subjectOf, type Notice, type Subject } from '../../watch/notices.js';
import { badge, clock, note, urlLink } from './parts.js';
import { href, numberIn, type Answer, type Sources, type View } from './view.js';

const CHANGES_A_PAGE = 25;
const MAX_DIFF = 20_000;

export function changeCard({ change, at, diff }: Notice, about?: Markup): Markup {
  const lines = (diff ? cutEnd(diff, MAX_DIFF).split('\n') : []).map((line) =>
    line.startsWith('+')
      ? markup`<ins>${line}</ins>`
      : line.startsWith('-')
        ? markup`<del>${line}</del>`
        : markup`<span>${line}</span>`,
  );
  const tone = { new: 'ok', changed: 'redirect', gone: 'error' }[change];
  return markup`<section class="card event"><h2>${badge(tone, change)} ${clock(at)}</h2>
    ${about}${lines.length > 0 && markup`<pre class="diff">${lines}</pre>`}</section>`;
}

const subjectIn = ({ catalog }: Sources, { searchParams }: URL): Subject =>
  (['pages', 'records'] as const).find((name) => name === searchParams.get('of')) ??
  subjectOf(catalog);

export function changesView(sources: Sources, url: URL): View {
  const of = subjectIn(sources, url);
  const before = numberIn(url.searchParams, 'before') || undefined;
  const shown: Notice[] = [];
  for (const notice of noticesOf(sources.catalog, of, { before, isNewestFirst: true }))
    if (shown.push(notice) > CHANGES_A_PAGE) break;
  const next = shown.splice(CHANGES_A_PAGE).length > 0 && shown.at(-1)!.number;
  const other = of === 'records' ? 'pages' : subjectOf(sources.catalog) === 'records' && 'records';
  const cards = shown.map((notice) =>
    changeCard(
      notice,
      markup`<p class="url">${notice.name !== notice.url && markup`<b>${notice.name}</b> `}${urlLink(sources, notice.url)}</p>`,
    ),
  );
  const body = markup`<h1>Changes of ${of}</h1>
    <p class="note spread">${other && markup`<a href="${href('/changes', { of: other })}">Changes of ${other}</a>`}
      <a class="button" href="${href('/changes.atom', { of })}">Atom feed</a></p>
    ${cards.length > 0 ? cards : note(markup`None yet. <code>rxcrawl recrawl</code> looks for them.`)}
    ${next && markup`<p><a class="button" data-key="n" rel="next" href="${href('/changes', { of, before: next })}">Older</a></p>`}`;
  return { title: 'Changes', body };
}

export function changesFeed(sources: Sources, url: URL): Answer {
  const subject = subjectIn(sources, url);
  // A connection of its own, as a slow reader would keep the others from seeing the crawl move on.
  const chunks = streamFolder(sources.dir, (db) => atomFeed(db, subject, {}));
  return { type: 'application/atom+xml; charset=utf-8', body: interruptible(chunks) };
}
