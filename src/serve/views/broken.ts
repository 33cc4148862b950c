import { tookAssets } from '../../store/notes.js';
import { count, plural } from '../../text/format/figures.js';
import { markup, type Content } from '../../text/format/markup.js';
import { shareDone } from '../catalog/cataloguer.js';
import { detailsById, type UrlDetails } from '../catalog/details.js';
import { brokenIds, urlRowById } from '../catalog/listing.js';
import { totalsOf } from '../catalog/overview.js';
import { aliasesOf, countPagesLinking, pagesLinking } from '../catalog/referrers.js';
import { pageOfIds } from './paging.js';
import { linksNotice, note, pageLink, statusBadge, table, via, whyGiven } from './parts.js';
import { href, type Sources, type View } from './view.js';

const LINKS_A_PAGE = 50;
const REFERRERS = 3;

function referrers(sources: Sources, id: number): Content {
  const { catalog } = sources;
  const aliases = aliasesOf(catalog, id);
  const first = pagesLinking(catalog, aliases, REFERRERS);
  const more = countPagesLinking(catalog, aliases) - first.length;
  if (first.length === 0)
    return markup`<span class="soft">${whyGiven(sources, aliases) ?? 'No page links to it.'}</span>`;
  return [
    first.map(
      (page) =>
        markup`<div><a href="${href('/page', { id: page })}">${urlRowById(catalog, page).url}</a>${via(sources, page, aliases)}</div>`,
    ),
    more > 0 &&
      markup`<a class="soft" href="${href('/page', { id, tab: 'in' })}">and ${count(more)} more</a>`,
  ];
}

/** Names what the list does not cover, so that an empty list is not taken for a clean site. */
function notCovered({ catalog, remedies }: Sources): Content {
  const { skipped, queued, unlinked } = totalsOf(catalog);
  const list = (kind: string, text: string): Content =>
    markup`<a href="${href('/urls', { kind })}">${text}</a>`;
  const untested = [
    !tookAssets(catalog, 'crawl') && `Images, styles and scripts. ${remedies.assets}.`,
    skipped > 0 &&
      markup`${list('skipped', plural(skipped, 'skipped URL'))}. <code>rxcrawl check</code> tests such links, and anchors too.`,
    queued > 0 && markup`${list('queued', plural(queued, 'queued URL'))}.`,
  ].filter(Boolean);
  return [
    unlinked > 0 &&
      note(
        markup`Left out, as no page links there any more: ${list('unlinked', plural(unlinked, 'broken URL'))}.`,
      ),
    untested.length > 0 &&
      markup`<section class="card untested"><h2>Not tested</h2><ul>${untested.map((item) => markup`<li>${item}</li>`)}</ul></section>`,
  ];
}

export function brokenView(sources: Sources, url: URL): View {
  const { catalog } = sources;
  const waiting = linksNotice(sources);
  const ids = brokenIds(catalog);
  const [shown, pager] = pageOfIds(url, ids, LINKS_A_PAGE);
  const rows = shown.map((id) => {
    const page = detailsById(catalog, id) as UrlDetails;
    const error = page.failure ? page.failedVisit?.error : page.error;
    return markup`<tr>
      <td class="outcome">${statusBadge(page)}</td>
      <td class="half">${pageLink(page)}<div class="soft">${error}</div></td>
      <td class="half" data-label="Linked from">${!waiting && referrers(sources, id)}</td>
    </tr>`;
  });
  const head = markup`<th>Status</th><th>URL</th><th>Linked from</th>`;
  const body = markup`<h1>Broken links</h1>${waiting}
    ${ids.length > 0 ? [note(`${plural(ids.length, 'broken URL')}.`), table(head, rows, 'stacked'), pager] : note('None of the links that were tested is broken.')}
    ${notCovered(sources)}`;
  const isLive = waiting !== undefined || shareDone(catalog, 'listed') < 1 || ids.length === 0;
  return { title: 'Broken links', body, isLive };
}
