import { normalizeEscapes } from '../web/url/url.js';
import type { Database } from './database.js';

/** What a crawl knows of one URL. */
export interface UrlStatus {
  readonly url: string;
  readonly state: 'queued' | 'fetched' | 'failed' | 'skipped';
  readonly depth: number;
  readonly status: number | null;
  readonly reason: string | null;
  readonly error: string | null;
  readonly file: string | null;
  readonly location: string | null;
  /** The pages and redirects by which the crawl first came to it, from a seed on. */
  readonly trail: readonly string[];
}

const BY_KEY = 'FROM urls WHERE coalesce(key, url) = ?';

/** Undefined if the crawl has never seen it. */
export function urlStatusOf(db: Database, url: string): UrlStatus | undefined {
  const sql = `SELECT url, state, depth, status, reason, error, file, location ${BY_KEY}`;
  const found = db.get<Omit<UrlStatus, 'trail'>>(sql, normalizeEscapes(url));
  return found && { ...found, trail: trailTo(db, url) };
}

export function trailTo(db: Database, url: string): string[] {
  const sql = `SELECT coalesce(redirects ->> '$[#-1]', referrer) ${BY_KEY}`;
  // A set goes on through what is added to it, and so ends where the way comes round again.
  const trail = new Set([url]);
  for (const step of trail) trail.add(db.value<string>(sql, normalizeEscapes(step)) ?? url);
  return [...trail].slice(1).reverse();
}
