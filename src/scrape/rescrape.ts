import { checkpoint } from '../interruption.js';
import type { Database } from '../store/database.js';
import { putRecords, type PageRecords } from '../store/records.js';
import { savedPagesOf } from '../store/saved-pages.js';
import type { Share } from '../store/site-groups.js';
import { fetchedPages, type FetchedPage } from './fetched-pages.js';
import { isPageKept } from './keep.js';
import { recordsOfPage, savedFetch } from './records.js';
import { isMarkup, type Scraper } from './select.js';

interface Selection {
  readonly scraper: Scraper;
  readonly keep: readonly RegExp[];
  /** The stored records were made with other selectors. */
  readonly isNew: boolean;
}

/**
 * Brings a folder's records in line with a run's selectors, and leaves the commit to the caller. A page
 * with no file to select from keeps the records that it has until the run has fetched it again.
 */
export async function rescrape(
  dir: string,
  db: Database,
  share: Share,
  { scraper, keep, isNew }: Selection,
): Promise<void> {
  const saved = savedPagesOf(dir, db, 'main');
  const names = scraper.names.toSorted().join();
  const isCurrent = ({ records, digest, file }: FetchedPage): boolean =>
    !isNew &&
    !!records &&
    (!records[0] || (Object.keys(records[0]).sort().join() === names && (!!digest || !file)));

  function recordsOf(page: FetchedPage): PageRecords | undefined {
    const { url, file, bytes, headers, status, location } = page;
    if (!isMarkup(page)) return { items: [] };
    if (file === undefined) return undefined;
    try {
      const contentType = headers['content-type'] || page.contentType;
      const fetch = savedFetch(saved, { url, file, bytes, contentType });
      return recordsOfPage(
        fetch,
        scraper.recordsAmong(scraper.scrape({ ...fetch, url, status, location })),
      );
    } catch {
      // If a new copy cannot be read either, the run reports why.
      return undefined;
    }
  }

  for (const page of fetchedPages(db, share, [], isNew ? 'true' : `state != 'failed'`)) {
    if (isCurrent(page)) continue;
    if (!isPageKept(keep, page)) {
      if (page.records) db.stage('DELETE FROM records WHERE id = ?', page.id);
      continue;
    }
    const records = recordsOf(page);
    if (records === undefined) db.stage(FETCH_AGAIN, page.id);
    else putRecords(db, page.id, records);
    await checkpoint();
  }
}

/** Only a GET may be sent again unasked. */
const FETCH_AGAIN = `UPDATE urls SET todo = 'retry' WHERE id = ? AND todo IS NULL AND request ->> 'method' IS NULL`;
