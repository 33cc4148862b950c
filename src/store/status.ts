import type { Database } from './database.js';

export interface CrawlStatus {
  readonly fetched: number;
  readonly failed: number;
  readonly skipped: number;
  readonly queued: number;
  /** Files under pages/, and their size. */
  readonly saved: number;
  readonly bytes: number;
  readonly statuses: Record<string, number>;
  readonly failures: Record<string, number>;
  readonly skips: Record<string, number>;
  /** ISO 8601. */
  readonly lastFetchAt: string | null;
}

interface Group {
  readonly state: 'fetched' | 'failed' | 'skipped' | 'queued';
  readonly detail: string | number | null;
  readonly urls: number;
  readonly saved: number;
  readonly bytes: number;
  readonly latest: number | null;
}

/** Leaves out the sitemaps that were read, which are no pages of the crawl. */
export const NOT_A_READ_SITEMAP = `NOT (urls.roles & 4 AND urls.state = 'fetched')`;
