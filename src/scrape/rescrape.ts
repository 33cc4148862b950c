import { checkpoint } from '../interruption.js';
import type { Database } from '../store/database.js';
import { setNote } from '../store/notes.js';
import type { PageRecords } from '../store/records.js';
import { savedPagesOf } from '../store/saved-pages.js';
import type { Share } from '../store/site-groups.js';
import { fetchedPages, type FetchedPage } from './fetched-pages.js';
import { isPageKept } from './keep.js';
import { Ledger } from './ledger.js';
import { LOSS } from './losses.js';
import { savedFetch } from './records.js';
import { isMarkup, type Scraper } from './select.js';
import { SqliteShelf } from './shelf.js';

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
  const shelf = new SqliteShelf(db);
  const isCurrent = ({ records, file }: FetchedPage): boolean => {
    const [first] = records?.items ?? [];
    // Records that rxcrawl 0.1 stored have no digest, by which repeats are known.
    const fits =
      !first || (Object.keys(first).sort().join() === names && (!!records?.digest || !file));
    return !isNew && !!records && fits;
  };

  function recordsOf(page: FetchedPage): PageRecords | undefined {
    const { url, file, bytes, headers, status, location } = page;
    if (!isMarkup(page)) return { items: [] };
    if (file === undefined) return undefined;
    try {
      const contentType = headers['content-type'] || page.contentType;
      const fetch = savedFetch(saved, { url, file, bytes, contentType });
      return scraper.recordsOf({ ...fetch, url, status, location });
    } catch {
      // If a new copy cannot be read either, the run reports why.
      return undefined;
    }
  }

  for (const page of fetchedPages(db, share, [], isNew ? 'true' : `state != 'failed'`)) {
    if (isCurrent(page)) continue;
    if (!isPageKept(keep, page)) {
      if (page.records) {
        shelf.put(page.id, { items: [] });
        db.stage('DELETE FROM records WHERE id = ?', page.id);
      }
      continue;
    }
    const records = recordsOf(page);
    if (records) new Ledger(shelf).put(page.id, records);
    else db.stage(FETCH_AGAIN, page.id);
    if (!records && page.records) shelf.put(page.id, { ...page.records, isOutdated: true });
    await checkpoint();
  }
  if (isNew) setNote(db, LOSS, '');
}

/** Only a GET may be sent again unasked. */
const FETCH_AGAIN = `UPDATE urls SET todo = 'retry' WHERE id = ? AND todo IS NULL AND request ->> 'method' IS NULL`;
