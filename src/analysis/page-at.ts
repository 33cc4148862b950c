import type { Database } from '../store/database.js';
import { redirectChain } from '../web/url/redirect-chain.js';
import { normalizeEscapes } from '../web/url/url.js';
import {
  FORWARDS_TO,
  HAS_CONTENT,
  SAVED_FILE_COLUMNS,
  type SavedFile,
} from '../store/saved-pages.js';

export interface TitledText {
  readonly title: string;
  readonly text: string;
}

type Hop = SavedFile & { readonly hasContent: number | null; readonly location?: string | null };

/** The saved page that a URL leads to, through the redirects that the crawl met. */
export function savedPageAt(db: Database, start: string): SavedFile | undefined {
  const hopAt = (url: string): Hop | undefined =>
    db.get<Hop>(
      `SELECT ${SAVED_FILE_COLUMNS}, ${HAS_CONTENT} AS hasContent, coalesce(location, ${FORWARDS_TO}) AS location
       FROM crawl.urls LEFT JOIN crawl.responses USING (id) WHERE coalesce(key, url) = ?`,
      normalizeEscapes(url),
    ) ??
    // A page that was queued under a key of its own is found by the URL that the library has for it.
    db.get<Hop>(
      `SELECT ${SAVED_FILE_COLUMNS}, 1 AS hasContent FROM documents CROSS JOIN crawl.urls USING (id)
       LEFT JOIN crawl.responses USING (id) WHERE documents.url = ? AND ${HAS_CONTENT}`,
      url,
    );
  const { end } = redirectChain(
    start,
    hopAt,
    ({ hasContent, location }) => !hasContent && location,
  );
  return end?.hasContent ? end : undefined;
}

/** The analysed text of that page. */
export const pageAt = (db: Database, url: string): TitledText | undefined =>
  db.get(
    `SELECT title, coalesce(text, '') AS text FROM documents LEFT JOIN texts USING (id) WHERE url = ?`,
    savedPageAt(db, url)?.url ?? url,
  );
