import { shareDone } from '../catalog/cataloguer.js';
import { brokenEntries } from '../catalog/listing.js';
import { countLinksIn, linksIn, pageById } from '../catalog/page.js';
import { count } from '../../text/format/figures.js';
import { awaitLinks, badge, note, paged, pageLink, pager, table } from './parts.js';
import { markup, type Content } from '../../text/format/markup.js';
import { href, numberIn, type Sources, type View } from './view.js';

const LINKS_A_PAGE = 50;
const REFERRERS = 3;

function referrers({ catalog }: Sources, id: number): Content {
  const first = linksIn(catalog, id, 0, REFERRERS);
  const more = countLinksIn(catalog, id) - first.length;
  return [
    first.map(
      (source) =>
        markup`<div><a href="${href('/page', { id: source.id })}">${source.url}</a> ${source.kind !== 'ok' && badge(source)}</div>`,
    ),
    more > 0 &&
      markup`<a class="soft" href="${href('/page', { id, tab: 'in' })}">and ${count(more)} more</a>`,
  ];
}

export function broken(sources: Sources, url: URL): View {
  const { catalog } = sources;
  const waiting = awaitLinks(sources);
  const isLive = waiting !== undefined || shareDone(catalog, 'listed') < 1;
  const after = numberIn(url.searchParams, 'after');
  const { shown, last } = paged(brokenEntries(catalog, after, LINKS_A_PAGE + 1), LINKS_A_PAGE);
  const rows = shown.map(
    (entry) => markup`<tr>
      <td class="outcome">${badge(entry)}</td>
      <td class="half">${pageLink(entry)}<div class="soft">${pageById(catalog, entry.id)?.error}</div></td>
      <td class="half">${!waiting && referrers(sources, entry.id)}</td>
    </tr>`,
  );
  const head = markup`<th>Status</th><th>URL</th><th>Linked from</th>`;
  const body = markup`<h1>Broken links</h1>${waiting}
    ${rows.length > 0 ? table(head, rows) : note('No URL has failed, or answered with an error.')}
    ${pager(url, last && { after: last.id })}`;
  return { title: 'Broken links', body, isLive: isLive || rows.length === 0 };
}
