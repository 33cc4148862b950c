import { hash } from 'node:crypto';
import { DEFAULTS } from '../defaults.js';
import type { Database } from '../store/database.js';
import {
  leftOut,
  storedRecords,
  wholePathOf,
  type SavedFile,
  type SavedPages,
} from '../store/saved-pages.js';
import { count } from '../text/format/figures.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import { spooledBody } from '../web/http/body.js';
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
  for (const page of pages) {
    const { url, file } = page;
    let scraped: Fields[] = [];
    try {
      scraped = scraper.scrape({ ...savedFetch(saved, page), url });
    } catch (error) {
      warn(leftOut(url, file, error));
    }
    for (const fields of scraper.recordsAmong(scraped)) yield { url, fields };
  }
}

/**
 * Passes records on, and warns at the end if a page listed just what another did, as `/list` and
 * `/list?page=1` do. Only the user can tell whether those rows are wanted.
 */
export function* withRepeatsNamed(
  records: Iterable<ScrapedRecord>,
  warn: (message: string) => void,
): Iterable<ScrapedRecord> {
  const firstWith = new Map<string, string>();
  let example: string | undefined;
  let repeats = 0;
  for (const page of byPage(records)) {
    yield* page;
    if (page.length < 2) continue;
    const { url } = page[0]!;
    const digest = hash('md5', JSON.stringify(page.map(({ fields }) => fields)));
    const first = firstWith.get(digest);
    if (first === undefined) firstWith.set(digest, url);
    else {
      example ??= `${url} lists the same items as ${first}`;
      repeats += page.length;
    }
  }
  if (example)
    warn(
      `${count(repeats)} records are repeats: ${example}. Crawl with --exclude, or export with --keep, to leave them out`,
    );
}

function* byPage(records: Iterable<ScrapedRecord>): Iterable<ScrapedRecord[]> {
  const page: ScrapedRecord[] = [];
  for (const record of records) {
    if (page[0] && page[0].url !== record.url) yield page.splice(0);
    page.push(record);
  }
  yield page;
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
