import type { Database } from '../store/database.js';
import { redirectChain } from '../web/url/redirect-chain.js';
import { normalizeEscapes } from '../web/url/url.js';

export interface PageText {
  readonly title: string;
  readonly text: string;
}

/** The analysed page that a URL leads to, through any redirects. */
export function pageAt(db: Database, url: string): PageText | undefined {
  const lookUp = (hop: string): { page: PageText | undefined; location?: string | null } => {
    const row = db.get<{ url: string; location: string | null }>(
      'SELECT url, location FROM crawl.urls WHERE coalesce(key, url) = ?',
      normalizeEscapes(hop),
    );
    const page = db.get<PageText>(
      `SELECT title, coalesce(text, '') AS text FROM documents LEFT JOIN texts USING (id) WHERE url = ?`,
      row?.url ?? hop,
    );
    return { page, location: row?.location };
  };
  return redirectChain(url, lookUp, ({ page, location }) => !page && location).end?.page;
}
