import type { Literal } from 'mdast';
import { createReadStream } from 'node:fs';
import { unescape } from 'node:querystring';
import type { SearchHit } from '../../analysis/search/search.js';
import { messageOf } from '../../errors.js';
import { savedPagesOf, isWhole, pathOf } from '../../store/saved-pages.js';
import { markup, type Content } from '../../text/format/markup.js';
import { MAX_QUERY_LENGTH } from '../../text/search/query.js';
import { hasText } from '../../web/page-text.js';
import { redirectChain } from '../../web/url/redirect-chain.js';
import { parseUrl, requestUrl } from '../../web/url/url.js';
import { copyOf, idOfUrl, detailsById, summaryOf, type UrlDetails } from '../catalog/details.js';
import type { Marks, PagePart } from '../reader-worker.js';
import { rendered, type Leaves } from './markdown.js';
import { pager } from './paging.js';
import { highlighted, noCopy, note, outsideLink } from './parts.js';
import { href, numberIn, type QueryChanges, type Sources, type Tab, type Answer } from './view.js';

/** The id of the section that a link leads to, which may have no anchor of its own. */
const TARGET = 'found';

/** A page's anchor may be the name of a part of the view, such as `main`. */
const sectionId = (anchor: string): string => `at-${anchor}`;

/** The link that opens a hit at its snippet, with what matches the query `mark` marked. */
export function hitLink(id: number | undefined, hit: SearchHit, mark: string): string {
  const anchor = unescape(hit.section.url.slice(hit.url.length + 1)) || undefined;
  return `${href('/page', { id, tab: 'text', anchor, passage: hit.snippet, mark })}#${TARGET}`;
}

/** Where a link ends in the crawl, after any redirects and forwarding pages. Undefined if the crawl did not go there. */
function pageAt({ catalog }: Sources, link: URL): UrlDetails | undefined {
  const lookUp = (url: string): UrlDetails | undefined =>
    detailsById(catalog, idOfUrl(catalog, url) ?? 0);
  // A fragment may be a route, and so a part of the page's URL.
  const start = link.hash && lookUp(link.href) ? link.href : requestUrl(link);
  const { end } = redirectChain(
    start,
    lookUp,
    ({ kind, location }) => kind !== 'failed' && location,
  );
  return end?.kind === 'skipped' || end?.kind === 'queued' ? undefined : end;
}

const wordsIn = ({ searchParams }: URL, name: string): string | undefined =>
  searchParams.get(name)?.slice(0, MAX_QUERY_LENGTH);

/** The script scrolls to the spot, which may lie far down its section. */
function markedText({ value, data }: Literal): Content {
  const { spans = [], spot } = (data ?? {}) as Partial<Marks>;
  if (spot === undefined) return highlighted(value, spans);
  const before = spans.filter(([start]) => start < spot);
  const after = spans
    .slice(before.length)
    .map(([start, end]) => [start - spot, end - spot] as const);
  return markup`${highlighted(value.slice(0, spot), before)}<span id="spot"></span>${highlighted(value.slice(spot), after)}`;
}

function leavesOf(sources: Sources, page: UrlDetails, { sections, definitions }: PagePart): Leaves {
  const anchors = new Set(sections.map(({ anchor }) => anchor));
  return {
    definitions,
    text: markedText,
    link(url, text) {
      const link = parseUrl(url, page.url);
      const target = link && pageAt(sources, link);
      if (!target) return outsideLink(link?.href ?? url, text);
      const anchor = (!target.url.includes('#') && unescape(link.hash.slice(1))) || undefined;
      if (target.id === page.id && anchor && anchors.has(anchor))
        return markup`<a href="#${encodeURIComponent(sectionId(anchor))}">${text}</a>`;
      const fault = ['error', 'failed'].includes(target.kind) ? target.outcome : target.failure;
      return markup`<a ${fault && markup`class="broken" title="Broken: ${fault}"`} href="${href('/page', { id: target.id, anchor })}${anchor && `#${TARGET}`}">${text}</a>`;
    },
    image(url, alt) {
      const link = parseUrl(url, page.url);
      const image = link && pageAt(sources, link);
      return isSavedImage(image)
        ? markup`<img src="${href('/image', { id: image.id })}" alt="${alt}" loading="lazy">`
        : markup`<span class="picture" title="Not saved: ${url.slice(0, 200)}">${alt || 'Image'}</span>`;
    },
  };
}

function article(sources: Sources, page: UrlDetails, reading: PagePart, url: URL): Content {
  const { sections, starts, part } = reading;
  if (sections.length === 0) return note('It has no main text.');
  const leaves = leavesOf(sources, page, reading);
  const used = new Set<string | undefined>();
  const content = sections.map(({ anchor, isTarget, isDefinition, markdown }) => {
    const id = anchor && !used.has(anchor) && markup`id="${sectionId(anchor)}"`;
    used.add(anchor);
    const section = markup`<section ${id} ${isDefinition && markup`class="definition"`}>${rendered(markdown, leaves)}</section>`;
    return isTarget ? markup`<div id="${TARGET}">${section}</div>` : section;
  });
  const to = (other: number): QueryChanges | false =>
    other in starts && { after: starts[other] || undefined };
  const plain = new URL(
    href(url.pathname, { anchor: undefined, passage: undefined }, url.searchParams),
    url,
  );
  const parts =
    starts.length > 1 &&
    pager(plain, to(part - 1), to(part + 1), `Part ${part + 1} of ${starts.length}`);
  const language = summaryOf(sources.library, page.id)?.language;
  return markup`<article class="card" dir="auto" lang="${language}">${content}</article>${parts}`;
}

/** A page's main content, as `export --format markdown` has it. */
export const reader: Tab = async (sources, page, url) => {
  const { searchParams } = url;
  const saved = savedPagesOf(sources.dir, sources.catalog, 'crawl');
  const copy = copyOf(saved, page);
  if (!copy) return { body: noCopy(sources, page) };
  if (page.kind === 'ok' && copy.mediaType.startsWith('image/'))
    return {
      body: markup`<article class="card"><img src="${href('/image', { id: page.id })}" alt=""></article>`,
    };
  if (!hasText(copy.mediaType))
    return { body: note(`It is ${copy.mediaType || 'of no known type'}, which has no main text.`) };

  const job = {
    saved,
    copy,
    anchor: searchParams.get('anchor') ?? undefined,
    passage: wordsIn(url, 'passage'),
    mark: wordsIn(url, 'mark') ?? '',
    from: numberIn(searchParams, 'after'),
  };
  const reading = await sources.readers.run('read', job).catch(messageOf);
  return {
    body:
      typeof reading === 'string'
        ? note(`Cannot read it: ${reading}`)
        : article(sources, page, reading, url),
  };
};

const isSavedImage = (page: UrlDetails | undefined): page is UrlDetails & { file: string } =>
  page?.kind === 'ok' && page.file !== null && /^image\/[\w.+-]+$/.test(page.type);

/** A saved image, for the reader. An SVG that is opened by itself may run and load nothing. */
export function savedImage(sources: Sources, url: URL): Answer | undefined {
  const page = detailsById(sources.catalog, numberIn(url.searchParams, 'id'));
  if (!isSavedImage(page) || !isWhole(sources, page)) return undefined;
  const headers = {
    'content-security-policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
  };
  return { type: page.type, body: createReadStream(pathOf(sources, page.file)), headers };
}
