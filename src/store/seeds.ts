import { normalizeEscapes } from '../web/url/url.js';
import type { Database } from './database.js';

/** Where a seed ended up, after its redirects. */
export interface SeedEnd {
  readonly seed: string;
  readonly url: string;
  readonly state: 'queued' | 'fetched' | 'failed' | 'skipped';
  readonly status: number | null;
  readonly reason: string | null;
  readonly error: string | null;
}

export const storedSeeds = (db: Database): Iterable<string> =>
  db.values<string>('SELECT url FROM urls WHERE roles & 8');

export function seedEnd(db: Database, seed: string): SeedEnd | undefined {
  const visited = new Set<string>();
  for (let url = seed; ;) {
    visited.add(url);
    const row = db.get<Omit<SeedEnd, 'seed'> & { location: string | null }>(
      'SELECT url, state, status, reason, error, location FROM urls WHERE coalesce(key, url) = ?',
      normalizeEscapes(url),
    );
    if (row?.state !== 'fetched' || !row.location || visited.has(row.location)) {
      return row && { ...row, seed };
    }
    url = row.location;
  }
}
