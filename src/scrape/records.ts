import { defer, type Observable } from 'rxjs';
import { DEFAULTS } from '../defaults.js';
import type { Database } from '../store/database.js';
import { streamFolder } from '../store/folder.js';
import { identitiesOf, storedRecords, type Fields, type PageRecords } from '../store/records.js';
import { leftOut, wholePathOf, type SavedFile, type SavedPages } from '../store/saved-pages.js';
import type { Cell } from '../text/format/csv.js';
import { toJson } from '../text/format/printable.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import { spooledBody } from '../web/http/body.js';
import type { Scraper } from './select.js';

/** What was scraped from one item, or from one page. */
export interface ScrapedRecord<R = Fields> {
  readonly url: string;
  readonly fields: R;
}

/** Tells of each record in turn whether it is the first with its key, or from the first page with its text and records. */
export function firstFinder(): (url: string, identities: readonly (string | null)[]) => boolean[] {
  const firstAt = new Map<string, string>();
  return (url, identities) => {
    const here = new Set<string>();
    return identities.map((identity) => {
      if (identity === null) return true;
      if (!firstAt.has(identity)) firstAt.set(identity, url);
      return firstAt.get(identity) === url && here.size < here.add(identity).size;
    });
  };
}

/** The records of pages, each once. */
export function* eachOnce(
  pages: Iterable<[url: string, records: PageRecords]>,
): Iterable<ScrapedRecord> {
  const areFirst = firstFinder();
  for (const [url, records] of pages) {
    const isFirst = areFirst(url, identitiesOf(records));
    for (const [at, fields] of records.items.entries()) if (isFirst[at]) yield { url, fields };
  }
}

/** The records that a crawl has stored. Repeats are known already, so only keys need remembering. */
export function recordsOfCrawl(db: Database): Iterable<ScrapedRecord> {
  function* keyed(): Iterable<[string, PageRecords]> {
    for (const [url, { items, keys }] of storedRecords(db)) yield [url, { items, keys }];
  }
  return eachOnce(keyed());
}

/**
 * The records of a crawl folder, each key once, in the order in which their pages were found.
 *
 * ```ts
 * readRecords<Product>('crawl').subscribe(({ url, fields }) => console.log(url, fields.price));
 * ```
 */
export const readRecords = <R = Fields>(dir: string): Observable<ScrapedRecord<R>> =>
  defer(() => streamFolder(dir, recordsOfCrawl) as Iterable<ScrapedRecord<R>>);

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
): Iterable<[string, PageRecords]> {
  for (const page of pages) {
    const { url, file } = page;
    let records: PageRecords = { items: [] };
    try {
      records = scraper.recordsOf({ ...savedFetch(saved, page), url });
    } catch (error) {
      warn(leftOut(url, file, error));
    }
    yield [url, records];
  }
}

/** A value as text. Several plain values share a line, and any other list or object is JSON. */
export function textOf(value: unknown): string {
  const parts = [value ?? []].flat();
  return parts.some((part) => typeof part === 'object')
    ? toJson(value)
    : parts.map(String).join('; ');
}

/** A field that is itself named `url` gets another heading, so that readers by name see both. */
export const recordHeadings = (names: readonly string[]): string[] => [
  'url',
  ...names.map((name) => (name === 'url' ? 'url_2' : name)),
];

/** A missing field is an empty cell, and a number stays one. */
export const recordCells = ({ url, fields }: ScrapedRecord, names: readonly string[]): Cell[] => [
  url,
  ...names.map((name) => {
    const value = Object.hasOwn(fields, name) ? fields[name] : undefined;
    return typeof value === 'number' ? value : textOf(value);
  }),
];

export function* recordRows(
  records: Iterable<ScrapedRecord>,
  names: readonly string[],
): Iterable<Cell[]> {
  yield recordHeadings(names);
  for (const record of records) yield recordCells(record, names);
}
