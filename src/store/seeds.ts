import { storedSeedUrl } from '../web/http/secret-keeper.js';
import { redirectChain, type RedirectChain } from '../web/url/redirect-chain.js';
import { normalizeEscapes } from '../web/url/url.js';
import type { Database } from './database.js';
import { IS_SEED, Role } from './roles.js';
import type { UrlStatus } from './trail.js';

/** Where a seed ended up, after its redirects. */
export interface SeedEnd extends Pick<UrlStatus, 'url' | 'state' | 'status' | 'reason' | 'error'> {
  readonly seed: string;
}

export const storedSeeds = (db: Database): Iterable<string> =>
  db.values<string>(`SELECT url FROM urls WHERE ${IS_SEED}`);

export type SeedRow = Omit<SeedEnd, 'seed'> & { readonly location: string | null };
export const SEED_COLUMNS = 'url, state, status, reason, error, location';

export const seedChain = (
  seed: string,
  lookUp: (url: string) => SeedRow | undefined,
): RedirectChain<SeedRow> =>
  redirectChain(seed, lookUp, ({ state, location }) => state === 'fetched' && location);

export function seedEnd(db: Database, given: string): SeedEnd | undefined {
  const seed = storedSeedUrl(given);
  const sql = `SELECT ${SEED_COLUMNS} FROM urls WHERE coalesce(key, url) = ?`;
  const { end } = seedChain(seed, (url) => db.get(sql, normalizeEscapes(url)));
  return end && { ...end, seed };
}

/** Whether the seeds of some sites have links that `nofollow` has held back, and no other page was fetched. */
export function isStuckAtSeeds(db: Database, isInRun: (host: string) => boolean): boolean {
  const isOnAny = (condition: string): boolean =>
    [...db.values<string>(`SELECT DISTINCT host FROM urls WHERE ${condition}`)].some(isInRun);
  return (
    isOnAny(`(state = 'skipped' OR unread) AND reason = 'nofollow'`) &&
    !isOnAny(`state = 'fetched' AND roles & ${Role.linked} AND NOT ${IS_SEED}`)
  );
}
