import { hash } from 'node:crypto';
import { DEFAULTS } from '../defaults.js';
import type { Database } from '../store/database.js';
import { storedRecords, type PageRecords } from '../store/records.js';
import { leftOut, wholePathOf, type SavedFile, type SavedPages } from '../store/saved-pages.js';
import { mainText } from '../text/main-text/index.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import { spooledBody } from '../web/http/body.js';
import { isHtml } from '../web/http/content-type.js';
import type { Fields, Scraper } from './select.js';

/** What was scraped from one item, or from one page. */
export interface ScrapedRecord {
  readonly url: string;
  readonly fields: Fields;
}

/** The records that a crawl has stored, each once. */
export function* recordsOfCrawl(db: Database): Iterable<ScrapedRecord> {
  for (const { url, fields: json } of storedRecords(db)) {
    for (const fields of JSON.parse(json) as Fields[]) yield { url, fields };
  }
}

/** The names of all fields. Every record is looked at, since different runs may have selected different ones. */
export function namesIn(records: Iterable<ScrapedRecord>): string[] {
  const names = new Set<string>();
  for (const { fields } of records) for (const name of Object.keys(fields)) names.add(name);
  return [...names];
}

/** A saved page, as a pipeline saw it. */
export function savedFetch(saved: SavedPages, page: Omit<SavedFile, 'mediaType'>): Fetch {
  const body = spooledBody(wholePathOf(saved, page), page.bytes, true);
  const headers = { 'content-type': page.contentType };
  const encoding = saved.defaultEncoding ?? DEFAULTS.defaultEncoding;
  return fetchOf(page.url, { status: 200, statusText: 'OK', headers, body }, encoding);
}

/** The records of a crawl's saved pages, scraped now. A page that cannot be read is left out. */
export function* recordsOfPages(
  saved: SavedPages,
  pages: Iterable<SavedFile>,
  scraper: Scraper,
  warn: (message: string) => void,
): Iterable<ScrapedRecord> {
  const isRepeat = repeatFinder();
  for (const page of pages) {
    const { url, file } = page;
    let records: readonly Fields[] = [];
    try {
      const fetch = savedFetch(saved, page);
      const scraped = scraper.recordsAmong(scraper.scrape({ ...fetch, url }));
      if (!isRepeat(url, recordsOfPage(fetch, scraped).digest)) records = scraped;
    } catch (error) {
      warn(leftOut(url, file, error));
    }
    for (const fields of records) yield { url, fields };
  }
}

/** The records of a page, with the digest by which another that repeats it is known. */
export function recordsOfPage(
  page: Pick<Fetch, 'contentType' | 'text'>,
  items: readonly object[],
): PageRecords {
  if (items.length === 0) return { items };
  const text = (isHtml(page.contentType) && mainText(page.text()).text) || page.text();
  return { items, digest: hash('md5', JSON.stringify(items) + text, 'base64url') };
}

/** Tells of each page in turn whether an earlier one had the same text and records. */
export function repeatFinder(): (url: string, digest: string | undefined) => boolean {
  const firstWith = new Map<string, string>();
  return (url, digest) => {
    if (digest === undefined) return false;
    if (!firstWith.has(digest)) firstWith.set(digest, url);
    return firstWith.get(digest) !== url;
  };
}

/** A field that is itself named `url` gets another heading, so that readers by name see both. */
export const recordHeadings = (names: readonly string[]): string[] => [
  'url',
  ...names.map((name) => (name === 'url' ? 'url_2' : name)),
];

/** A missing field is an empty cell, and several values share one. */
export const recordCells = ({ url, fields }: ScrapedRecord, names: readonly string[]): string[] => [
  url,
  ...names.map((name) => (Object.hasOwn(fields, name) ? fields[name]!.join('; ') : '')),
];

export function* recordRows(
  records: Iterable<ScrapedRecord>,
  names: readonly string[],
): Iterable<string[]> {
  yield recordHeadings(names);
  for (const record of records) yield recordCells(record, names);
}
