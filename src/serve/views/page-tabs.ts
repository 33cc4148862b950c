import { messageOf } from '../../errors.js';
import { linksOut, savedPagesOf } from '../../store/saved-pages.js';
import { byteSize, plural } from '../../text/format/figures.js';
import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { copyOf, sourceOf } from '../catalog/details.js';
import { urlRowById } from '../catalog/listing.js';
import { aliasesOf, pagesLinking } from '../catalog/referrers.js';
import {
  analysisNotice,
  linksNotice,
  noCopy,
  note,
  pageLink,
  statusBadge,
  table,
  via,
  whyGiven,
  whyNoPage,
} from './parts.js';
import { findingsTab } from './audit.js';
import { history } from './history.js';
import { pageOf, pageOfIds } from './paging.js';
import { reader } from './reader.js';
import type { Sources, Tab } from './view.js';

const MAX_SOURCE_BYTES = 1024 * 1024;
const TEXTUAL = /^text\/|json|xml|script/;

/** A table of URLs with its pager. A negative id stands for a URL that the page embeds. */
function linkTable(
  { catalog }: Sources,
  [ids, pager]: readonly [readonly number[], Markup],
  remarkOn: (id: number) => Content = (id) => id < 0 && markup`<span class="soft">embedded</span>`,
): Content {
  const rows = ids.map((id) => {
    const row = urlRowById(catalog, Math.abs(id));
    return markup`<tr><td class="outcome">${statusBadge(row)}</td>
      <td class="url">${pageLink(row)} ${remarkOn(id)}</td><td class="type">${row.type}</td></tr>`;
  });
  return [
    rows.length > 0 &&
      table(markup`<th>Status</th><th>URL</th><th class="type">Type</th>`, rows, 'urls'),
    pager,
  ];
}

const source: Tab = (sources, page) => {
  const saved = savedPagesOf(sources.dir, sources.catalog, 'crawl');
  const copy = copyOf(saved, page);
  if (!copy) return { body: noCopy(sources, page) };
  if (!TEXTUAL.test(copy.mediaType))
    return { body: note(`It is not text. The file is ${copy.file}.`) };
  try {
    const cut =
      copy.bytes > MAX_SOURCE_BYTES &&
      note(`The first ${byteSize(MAX_SOURCE_BYTES)} of ${byteSize(copy.bytes)}.`);
    return {
      body: markup`${cut}<pre class="card"><code>${sourceOf(saved, copy, MAX_SOURCE_BYTES)}</code></pre>`,
    };
  } catch (error) {
    return { body: note(`Cannot read the saved file: ${messageOf(error)}`) };
  }
};

const headers: Tab = (_sources, page) => {
  const rows = Object.entries(page.headers).map(
    ([name, value]) =>
      markup`<tr><td class="name">${name}</td><td class="url"><code>${value}</code></td></tr>`,
  );
  return {
    body:
      rows.length > 0
        ? table(markup`<th>Header</th><th>Value</th>`, rows, 'stacked')
        : note(`${whyNoPage(page) ?? 'It came without any'}. There are no headers.`),
  };
};

const incoming: Tab = (sources, { id }, url) => {
  const waiting = linksNotice(sources);
  if (waiting) return { body: waiting, isLive: true };
  const aliases = aliasesOf(sources.catalog, id);
  const pages = pagesLinking(sources.catalog, aliases);
  const redirects = aliases.slice(1);
  const ids = [...new Set([...pages, ...redirects])].sort((a, b) => a - b);
  const words = [
    pages.length > 0 ? `Linked from ${plural(pages.length, 'page')}.` : 'No page links here.',
    redirects.length > 0 && `Reached by ${plural(redirects.length, 'redirect')}.`,
    whyGiven(sources, aliases),
  ];
  const list = linkTable(sources, pageOfIds(url, ids), (page) => via(sources, page, aliases));
  return { body: [note(words.filter(Boolean).join(' ')), list] };
};

const outgoing: Tab = (sources, page, url) => {
  const links = linksOut(sources.catalog, page.id);
  if (links.length > 0)
    return {
      body: [note(`${plural(links.length, 'link')}.`), linkTable(sources, pageOf(url, links))],
    };
  const why =
    whyNoPage(page) ?? (page.unread ? 'It was fetched only as a part of another page' : undefined);
  return { body: note(why ? `${why}. No links were read from it.` : 'It has no links.') };
};

const duplicates: Tab = async (sources, page, url) => {
  if (page.kind !== 'ok' || !page.file)
    return { body: note('Only saved pages that are still there are compared.') };
  const partial = analysisNotice(sources);
  const ids = await sources.readers.run('duplicates', {
    library: sources.library.path,
    id: page.id,
  });
  const total =
    ids.length > 0
      ? `${plural(ids.length, 'duplicate')}.`
      : `No duplicate ${partial ? 'so far' : 'is known'}.`;
  return {
    body: [partial, note(total), linkTable(sources, pageOfIds(url, ids))],
    isLive: partial !== undefined,
  };
};

export const TABS = {
  text: ['Reader', reader],
  source: ['Source', source],
  headers: ['Headers', headers],
  in: ['Links in', incoming],
  out: ['Links out', outgoing],
  duplicates: ['Duplicates', duplicates],
  history: ['History', history],
  audit: ['Audit', findingsTab],
} as const;
