import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { UsageError } from '../errors.js';
import type { Database } from '../store/database.js';
import { IS_SITEMAP } from '../store/roles.js';
import {
  FORWARDS_TO,
  readSavedText,
  SAVED_FILE_COLUMNS,
  type SavedFile,
  type SavedPages,
} from '../store/saved-pages.js';
import { plural } from '../text/format/figures.js';
import { escapeMarkup } from '../text/format/markup.js';
import { canonicalInHeader, readHtmlHead } from '../web/html/head.js';
import { isHtml } from '../web/http/content-type.js';
import { isWebUrl, normalizeEscapes, requestUrl } from '../web/url/url.js';
import { STDOUT, type ExportJob } from './destination.js';
import { ExportFolder } from './export-folder.js';

/** The protocol's limits for one file, less room for the lines around the entries. */
const MAX_URLS = 50_000;
const MAX_BYTES = 50_000_000 - 1000;

/** The answer to a request other than a GET, which its URL alone does not lead to. */
const IS_POSTED = `coalesce(request ->> 'method', request ->> 'answers') IS NOT NULL`;

const IS_LISTABLE = `status BETWEEN 200 AND 299 AND NOT noindex AND NOT unread AND NOT ${IS_SITEMAP}
  AND ${FORWARDS_TO} IS NULL AND instr(url, '#') = 0 AND NOT ${IS_POSTED}
  AND content_type IN ('text/html', 'application/xhtml+xml', 'application/pdf')`;

interface ListablePage extends Omit<SavedFile, 'file'> {
  readonly host: string;
  readonly file: string | null;
  readonly lastModified: string | null;
  /** The Link header. */
  readonly link: string | null;
}

/** The pages that may belong in a sitemap, saved or not: host by host, in the order of finding. */
const listablePages = (crawl: Database): Iterable<ListablePage> =>
  crawl.rows(`SELECT ${SAVED_FILE_COLUMNS}, host,
      headers ->> 'last-modified' AS lastModified, headers ->> 'link' AS link
    FROM urls JOIN responses USING (id) WHERE ${IS_LISTABLE}
    ORDER BY min(id) OVER (PARTITION BY host), id`);

/** What fits in one file. */
interface Part {
  readonly host: string;
  readonly entries: string[];
  /** Whether its host has no more. */
  readonly isLast: boolean;
}

const OWN_HEAD = /^<\?xml .*\n<(urlset|sitemapindex) xmlns="[^"]+">\n<(url|sitemap)><loc>/;

const xmlOf = (root: string, entries: readonly string[]): string[] => [
  `<?xml version="1.0" encoding="UTF-8"?>\n<${root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n`,
  entries.join(''),
  `</${root}>\n`,
];

/**
 * Writes a sitemap for each host, as the protocol demands: the first host's at the destination, and
 * the others beside it. One that is too large for a file becomes an index of parts. Returns how many
 * pages they list.
 */
export async function exportSitemap(job: ExportJob): Promise<number> {
  const { saved, db, to, write, warn } = job;
  const pages = canonicalPages(saved, listablePages(db), warn);
  if (to === STDOUT) return printSitemap(pages, job);

  // The user has named one file. Those beside it are the export's to write only if they are its own.
  const recognises = (file: string): boolean => OWN_HEAD.test(readFileSync(file, 'latin1'));
  const out = new ExportFolder(dirname(to), job, recognises);
  const put = (file: string, xml: string[]): Promise<void> =>
    file === to ? write(xml) : out.write(basename(file), (temp) => writeFile(temp, xml));
  let total = 0;
  let path: string | undefined;
  const index: string[] = [];
  for (const { host, entries, isLast } of partsOf(pages)) {
    path ??= total === 0 ? to : beside(to, host.replace(/[^\w.-]+/g, '_'));
    total += entries.length;
    if (!isLast || index.length > 0) {
      const part = beside(path, String(index.length + 1));
      await put(part, xmlOf('urlset', entries));
      const url = `${host}/${encodeURIComponent(basename(part))}`;
      index.push(`<sitemap><loc>${escapeMarkup(url)}</loc></sitemap>\n`);
    }
    if (!isLast) continue;
    await put(
      path,
      index.length > 0 ? xmlOf('sitemapindex', index.splice(0)) : xmlOf('urlset', entries),
    );
    if (path !== to) warn(`a sitemap is for one host, so that of ${host} is in ${path}`);
    path = undefined;
  }
  out.close();
  return total;
}

async function printSitemap(
  pages: Iterable<ListablePage>,
  { write, warn }: ExportJob,
): Promise<number> {
  const hosts = new Set<string>();
  function* asOfOneHost(): Iterable<ListablePage> {
    for (const page of pages) {
      hosts.add(page.host);
      yield { ...page, host: '' };
    }
  }
  const [part] = partsOf(asOfOneHost());
  if (!part?.isLast) {
    throw new UsageError('these pages need several sitemaps and an index: name its file with --to');
  }
  if (hosts.size > 1) {
    warn(
      `a sitemap is for one host, and this one mixes ${hosts.size}. With --to, each gets its own file`,
    );
  }
  await write(xmlOf('urlset', part.entries));
  return part.entries.length;
}

const beside = (path: string, suffix: string): string =>
  path.replace(/(\.xml)?(\.gz)?$/, `-${suffix}.xml`);

/** Gives at least one part, which is empty if there are no pages. */
function* partsOf(pages: Iterable<ListablePage>): Iterable<Part> {
  let host = '';
  let entries: string[] = [];
  let bytes = 0;
  for (const page of pages) {
    const entry = entryOf(page);
    const isLast = page.host !== host;
    if (
      entries.length > 0 &&
      (isLast || entries.length === MAX_URLS || bytes + entry.length > MAX_BYTES)
    ) {
      yield { host, entries, isLast };
      entries = [];
      bytes = 0;
    }
    host = page.host;
    entries.push(entry);
    // A URL is all ASCII, so its length is its size in bytes.
    bytes += entry.length;
  }
  yield { host, entries, isLast: true };
}

/** Leaves out each page that calls another URL canonical. */
function* canonicalPages(
  saved: SavedPages,
  pages: Iterable<ListablePage>,
  warn: (message: string) => void,
): Iterable<ListablePage> {
  let others = 0;
  for (const page of pages) {
    const named =
      (page.link && canonicalInHeader(page.link, page.url)) || canonicalInFile(saved, page);
    const isOther =
      named &&
      isWebUrl(named) &&
      normalizeEscapes(requestUrl(named)) !== normalizeEscapes(page.url);
    if (isOther) others++;
    else yield page;
  }
  if (others > 0) warn(`left out ${plural(others, 'page')} whose canonical URL is another`);
}

function canonicalInFile(saved: SavedPages, page: ListablePage): URL | undefined {
  const { file, url, mediaType } = page;
  if (file === null || !isHtml(mediaType)) return undefined;
  try {
    return readHtmlHead(readSavedText(saved, { ...page, file }), url).canonical;
  } catch {
    // A page whose file is lost is still a page of the site.
    return undefined;
  }
}

function entryOf({ url, lastModified }: ListablePage): string {
  const time = Date.parse(lastModified ?? '');
  const lastmod =
    time > 0 ? `<lastmod>${new Date(time).toISOString().replace(/\.\d+/, '')}</lastmod>` : '';
  return `<url><loc>${escapeMarkup(url)}</loc>${lastmod}</url>\n`;
}
