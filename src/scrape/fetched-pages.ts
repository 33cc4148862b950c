import type { Database } from '../store/database.js';
import { recordsIn, type PageRecords } from '../store/records.js';
import { HAS_PAGE_STATUS } from '../store/saved-pages.js';
import type { Share } from '../store/site-groups.js';
import type { Headers } from '../web/http/http.js';
import { siteOf } from '../web/url/scope.js';
import { isPageKept } from './keep.js';

/** A page that a crawl folder holds, with what was scraped from it. */
export interface FetchedPage {
  readonly id: number;
  readonly url: string;
  readonly depth: number;
  readonly redirects: readonly string[];
  readonly status: number;
  /** The media type alone. */
  readonly contentType: string;
  readonly bytes: number;
  readonly file: string | undefined;
  readonly location: string | undefined;
  readonly headers: Headers;
  /** Undefined if it was never scraped. */
  readonly records: PageRecords | undefined;
}

type Row = Pick<FetchedPage, 'id' | 'url' | 'depth' | 'status' | 'contentType' | 'bytes'> &
  Record<'redirects' | 'file' | 'location' | 'headers' | 'fields' | 'facts', string | null>;

/**
 * The pages of a run's sites that `keep` takes, in the order in which they were found.
 *
 * @param condition SQL on `urls` and `records`.
 */
export function* fetchedPages(
  db: Database,
  { setAside }: Share,
  keep: readonly RegExp[],
  condition = 'true',
): Iterable<FetchedPage> {
  const rows = db.rows<Row>(
    `SELECT id, url, depth, redirects, status, content_type AS contentType, bytes, file, location, headers, fields, facts
     FROM urls LEFT JOIN responses USING (id) LEFT JOIN records USING (id)
     WHERE ${HAS_PAGE_STATUS} AND (${condition}) ORDER BY id`,
  );
  for (const { fields, facts, ...row } of rows) {
    if (setAside.has(siteOf(row.url))) continue;
    const redirects = JSON.parse(row.redirects ?? '[]') as string[];
    const headers = JSON.parse(row.headers ?? '{}') as Headers;
    const [file, location] = [row.file ?? undefined, row.location ?? undefined];
    const records = fields === null ? undefined : recordsIn({ fields, facts });
    const page = { ...row, redirects, headers, file, location, records };
    if (isPageKept(keep, page)) yield page;
  }
}

/** Whether `fetchedPages` gives any. */
export function holdsPages(
  db: Database,
  share: Share,
  keep: readonly RegExp[] = [],
  condition?: string,
): boolean {
  const [first] = fetchedPages(db, share, keep, condition);
  return first !== undefined;
}

export const holdsRecords = (db: Database, share: Share): boolean =>
  holdsPages(db, share, [], `id IN (SELECT id FROM records WHERE fields != '[]')`);
