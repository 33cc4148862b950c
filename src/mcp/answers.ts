import { UsageError } from '../errors.js';
import { savedContent } from '../library/analysis/saved-content.js';
import { correctionsLine } from '../library/search/report.js';
import { search } from '../library/search/search.js';
import { diffOf } from '../recrawl/changes-report.js';
import { changesSince } from '../recrawl/history.js';
import type { Database } from '../store/database.js';
import { IS_ONLY_EMBEDDED } from '../store/roles.js';
import {
  FORWARDS_TO,
  HAS_CONTENT,
  SAVED_FILE_COLUMNS,
  type SavedFile,
} from '../store/saved-pages.js';
import { storedSeeds } from '../store/seeds.js';
import { linkTo, markdownIn } from '../text/corpus/sections.js';
import { plural } from '../text/format/figures.js';
import { cutEnd } from '../text/format/printable.js';
import { hasText } from '../web/html/page-text.js';
import { parseUrl, requestUrl } from '../web/url/url.js';
import type { Reading } from './followed-library.js';
import { sectionAt } from '../library/analysis/section-at.js';

// What each tool answers, as text for a language model. Every answer is bounded.

const MAX_CHARACTERS = 20_000;
const PAGES_A_LIST = 100;
const CHANGES_A_LIST = 20;
const MAX_DIFF = 800;
const MAX_TITLE = 150;
const MAX_REDIRECTS = 10;

const partial = (pending: number): string[] =>
  pending > 0
    ? [
        `These results are partial: ${plural(pending, 'page')} still to be analysed. Ask again shortly for more.`,
      ]
    : [];

export function searchAnswer(
  { db, pending }: Reading,
  query: string,
  limit: number,
  offset: number,
): string {
  const found = search(db, query, { limit: offset + limit + 1, near: true });
  const hits = found.slice(offset, offset + limit).map(({ title, section, snippet, near }, at) => {
    const names = [...new Set([title, section.heading])].map((name) => cutEnd(name, MAX_TITLE));
    return `${offset + at + 1}. ${names.join(' › ')}${near ? ' (near match)' : ''}\n${section.url}\n${snippet}`;
  });
  return paragraphs([
    ...partial(pending),
    correctionsLine(found),
    hits.length === 0 && 'No page matches.',
    ...hits,
    found.length > offset + limit && more(offset + limit),
  ]);
}

export function readAnswer({ db, saved }: Reading, url: string, offset: number): string {
  const [seed] = storedSeeds(db);
  const asked = parseUrl(url.trim(), url.trim().startsWith('/') ? seed : undefined);
  if (!asked) throw new UsageError(`"${url}" is not a URL. Take one from search or list`);
  // A fragment may be a route, and so a part of the page's URL.
  const page = [asked.href, ...spellingsOf(requestUrl(asked))]
    .map((each) => savedPageAt(db, each))
    .find(Boolean);
  if (!page)
    throw new UsageError(
      `${asked.href} is not a saved page of this crawl. Take a URL from search or list`,
    );
  if (!hasText(page.mediaType))
    throw new UsageError(`${page.url} is ${page.mediaType}, which has no text`);

  const content = savedContent(saved, page);
  const anchor = page.url.includes('#') ? '' : asked.hash.slice(1);
  const section = anchor ? sectionAt(content, anchor) : undefined;
  const markdown = markdownIn((section ?? content).blocks);
  if (offset > 0 && offset >= markdown.length)
    throw new UsageError(`offset ${offset} is past the end, at ${markdown.length}`);
  const window = markdown.slice(offset, offset + MAX_CHARACTERS);
  const isLast = offset + window.length === markdown.length;
  const lineEnd = window.lastIndexOf('\n') + 1;
  const shown = isLast
    ? window
    : lineEnd > MAX_CHARACTERS / 2
      ? window.slice(0, lineEnd)
      : window.replace(/[\ud800-\udbff]$/, '');
  return paragraphs([
    `Source: ${linkTo(page.url, section?.anchor)}\nTitle: ${cutEnd(content.title, MAX_TITLE)}`,
    anchor && !section && `No section has the anchor "${anchor}", so this is the whole page.`,
    shown,
    !isLast && more(offset + shown.length),
  ]);
}

/** A folder's page may have been saved with or without its slash, or as its index.html. */
function spellingsOf(url: string): string[] {
  const folder = url.replace(/\/(index\.html)?$/, '');
  return [url, folder, `${folder}/`, `${folder}/index.html`];
}

/** Follows the redirects that the crawl met. */
function savedPageAt(db: Database, url: string, hops = 0): SavedFile | undefined {
  const row =
    db.get<SavedFile & { hasContent: number | null; location: string | null }>(
      `SELECT ${SAVED_FILE_COLUMNS}, ${HAS_CONTENT} AS hasContent, coalesce(location, ${FORWARDS_TO}) AS location
     FROM crawl.urls LEFT JOIN crawl.responses USING (id) WHERE coalesce(key, url) = ?`,
      url,
    ) ??
    db.get(
      `SELECT ${SAVED_FILE_COLUMNS}, 1 AS hasContent FROM documents CROSS JOIN crawl.urls USING (id) LEFT JOIN crawl.responses USING (id) WHERE documents.url = ? AND ${HAS_CONTENT}`,
      url,
    );
  if (row?.hasContent) return row;
  return row?.location && hops < MAX_REDIRECTS
    ? savedPageAt(db, row.location, hops + 1)
    : undefined;
}

export function listAnswer({ db, pending }: Reading, prefix: string, offset: number): string {
  const pages = db.all<{ url: string; title: string | null }>(
    `SELECT urls.url, title FROM crawl.urls LEFT JOIN documents USING (id)
     WHERE ${HAS_CONTENT} AND NOT ${IS_ONLY_EMBEDDED}
       AND (instr(urls.url, ?1) = 1 OR instr(substr(urls.url, 8 + instr(substr(urls.url, 9), '/')), '/' || ltrim(?1, '/')) = 1)
     ORDER BY urls.url LIMIT ?2 OFFSET ?3`,
    prefix,
    PAGES_A_LIST + 1,
    offset,
  );
  const lines = pages
    .slice(0, PAGES_A_LIST)
    .map(({ url, title }) => `${url} ${cutEnd(title ?? '', MAX_TITLE)}`.trimEnd());
  return paragraphs([
    ...partial(pending),
    lines.join('\n') || 'No page matches.',
    pages.length > PAGES_A_LIST && more(offset + PAGES_A_LIST),
  ]);
}

export function changesAnswer({ db }: Reading, since: number, offset: number): string {
  const shown: string[] = [];
  let at = 0;
  for (const record of changesSince(db, since)) {
    if (at++ < offset) continue;
    if (shown.length === CHANGES_A_LIST)
      return paragraphs([...shown, more(offset + CHANGES_A_LIST)]);
    shown.push(
      `${new Date(record.at).toISOString()} ${record.change} ${record.url}\n${cutEnd(diffOf(record) ?? '', MAX_DIFF)}`.trimEnd(),
    );
  }
  return paragraphs(shown) || 'No changes.';
}

const more = (offset: number): string => `There is more: call again with offset ${offset}.`;

const paragraphs = (texts: readonly (string | false | undefined)[]): string =>
  texts.filter(Boolean).join('\n\n');
