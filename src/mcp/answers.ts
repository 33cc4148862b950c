import type { Analyser } from '../analysis/analyser.js';
import { savedPageAt } from '../analysis/page-at.js';
import { savedContent, sectionAt } from '../analysis/saved-content.js';
import { correctionsLine } from '../analysis/search/report.js';
import { search } from '../analysis/search/search.js';
import { UsageError } from '../errors.js';
import { IS_ONLY_EMBEDDED } from '../store/roles.js';
import { HAS_CONTENT } from '../store/saved-pages.js';
import { storedSeeds } from '../store/seeds.js';
import { linkTo, markdownIn } from '../text/corpus/sections.js';
import { plural } from '../text/format/figures.js';
import { cutEnd, startOf } from '../text/format/printable.js';
import { noticesOf } from '../watch/notices.js';
import { hasText } from '../web/page-text.js';
import { parseUrl, requestUrl } from '../web/url/url.js';
import type { FollowedLibrary } from './followed-library.js';

// What each tool answers, as text for a language model. Every answer is bounded.

const MAX_CHARACTERS = 20_000;
const PAGES_A_LIST = 100;
const CHANGES_A_LIST = 20;
const MAX_DIFF = 800;
const MAX_TITLE = 150;

const partial = ({ pending }: Analyser): string | false =>
  pending > 0 &&
  `These results are partial: ${plural(pending, 'page')} still to be analysed. Ask again shortly for more.`;

export function searchAnswer(
  { db, analyser }: FollowedLibrary,
  query: string,
  limit: number,
  offset: number,
): string {
  // Asked first, or another command could end the analysis in between, and a part pass for the whole.
  const caveat = partial(analyser);
  const unread = analyser.unread + analyser.textless;
  const found = search(db, query, { limit: offset + limit + 1 });
  const hits = found.slice(offset, offset + limit).map(({ title, section, snippet, near }, at) => {
    const names = [...new Set([title, section.heading])].map((name) => cutEnd(name, MAX_TITLE));
    return `${offset + at + 1}. ${names.join(' › ')}${near ? ' (near match)' : ''}\n${section.url}\n${snippet}`;
  });
  return paragraphs([
    caveat,
    correctionsLine(found),
    hits.length === 0 && 'No page matches.',
    ...hits,
    unread > 0 && `${plural(unread, 'saved page')} could not be read, so a match may be missing.`,
    found.length > offset + limit && more(offset + limit),
  ]);
}

export async function readAnswer(
  { db, saved, pdfs }: FollowedLibrary,
  url: string,
  offset: number,
): Promise<string> {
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

  const content = await savedContent(saved, page, pdfs);
  const anchor = page.url.includes('#') ? '' : asked.hash.slice(1);
  const section = anchor ? sectionAt(content, anchor) : undefined;
  return paragraphs([
    `Source: ${linkTo(page.url, section?.anchor)}\nTitle: ${cutEnd(content.title, MAX_TITLE)}`,
    anchor && !section && `No section has the anchor "${anchor}", so this is the whole page.`,
    textAnswer(markdownIn((section ?? content).blocks), offset),
  ]);
}

/** A text from an offset on, and where to go on if it does not fit. */
export function textAnswer(text: string, offset: number): string {
  if (offset > 0 && offset >= text.length)
    throw new UsageError(`offset ${offset} is past the end, at ${text.length}`);
  const shown = portionOf(text.slice(offset));
  const end = offset + shown.length;
  return paragraphs([shown, end < text.length && more(end)]);
}

/** As much of a text as fits in one answer. It ends with a whole line, unless that would waste half the room. */
function portionOf(text: string): string {
  if (text.length <= MAX_CHARACTERS) return text;
  const window = startOf(text, MAX_CHARACTERS);
  const lineEnd = window.lastIndexOf('\n') + 1;
  return lineEnd > MAX_CHARACTERS / 2 ? window.slice(0, lineEnd) : window;
}

/** A folder's page may have been saved with or without its slash, or as its index.html. */
function spellingsOf(url: string): string[] {
  const folder = url.replace(/\/(index\.html)?$/, '');
  return [url, folder, `${folder}/`, `${folder}/index.html`];
}

/** In SQL, a URL from the slash after its host. The search for that starts past "https://". */
const URL_PATH = `substr(urls.url, 8 + instr(substr(urls.url, 9), '/'))`;

export function listAnswer(
  { db, analyser }: FollowedLibrary,
  prefix: string,
  offset: number,
): string {
  const caveat = partial(analyser);
  const pages = db.all<{ url: string; title: string | null }>(
    `SELECT urls.url, title FROM crawl.urls LEFT JOIN documents USING (id)
     WHERE ${HAS_CONTENT} AND NOT ${IS_ONLY_EMBEDDED}
       AND (instr(urls.url, ?1) = 1 OR instr(${URL_PATH}, '/' || ltrim(?1, '/')) = 1)
     ORDER BY urls.url LIMIT ?2 OFFSET ?3`,
    prefix,
    PAGES_A_LIST + 1,
    offset,
  );
  const lines = pages
    .slice(0, PAGES_A_LIST)
    .map(({ url, title }) => `${url} ${cutEnd(title ?? '', MAX_TITLE)}`.trimEnd());
  return paragraphs([
    caveat,
    lines.join('\n') || 'No page matches.',
    pages.length > PAGES_A_LIST && more(offset + PAGES_A_LIST),
  ]);
}

export function changesAnswer({ db }: FollowedLibrary, since: number, offset: number): string {
  const shown: string[] = [];
  let at = 0;
  for (const record of noticesOf(db, 'pages', { since })) {
    if (at++ < offset) continue;
    if (shown.length === CHANGES_A_LIST)
      return paragraphs([...shown, more(offset + CHANGES_A_LIST)]);
    shown.push(
      `${new Date(record.at).toISOString()} ${record.change} ${record.url}\n${cutEnd(record.diff ?? '', MAX_DIFF)}`.trimEnd(),
    );
  }
  return paragraphs(shown) || 'No changes.';
}

const more = (offset: number): string => `There is more: call again with offset ${offset}.`;

const paragraphs = (texts: readonly (string | false | undefined)[]): string =>
  texts.filter(Boolean).join('\n\n');
