import type { Pool } from 'pg';
import { IS_SEED } from '../store/roles.js';
import { SEED_COLUMNS, seedChain, type SeedEnd, type SeedRow } from '../store/seeds.js';
import { storedSeedUrl } from '../web/http/secret-keeper.js';
import { absoluteUrl, normalizeEscapes } from '../web/url/url.js';
import { crawlAt, type ClusterPlace, type SharedCrawl } from './database/crawls.js';
import { digestOf } from './database/rows.js';

const IDS_A_QUERY = 1000;

/** Where each seed ended up. Without seeds of its own, a worker answers for the crawl's. */
export async function* seedEnds(
  pool: Pool,
  place: ClusterPlace,
  seeds: Iterable<string> | undefined,
): AsyncIterable<SeedEnd | undefined> {
  const crawl = await crawlAt(pool, place);
  for await (const seed of seeds ?? storedSeeds(pool, crawl)) {
    yield await seedEnd(pool, crawl, storedSeedUrl(absoluteUrl(seed)));
  }
}

/** The first seeds have the first ids. Later ones are looked for only if none of those answered. */
async function* storedSeeds(pool: Pool, crawl: SharedCrawl): AsyncIterable<string> {
  let answered = false;
  for (let after = 0; after < crawl.urls && !answered; after += IDS_A_QUERY) {
    const { rows } = await pool.query<Pick<SeedRow, 'url' | 'state' | 'location'>>(
      `SELECT url, state, location FROM rxcrawl.urls
       WHERE crawl_id = $1 AND id > $2 AND id <= $2 + ${IDS_A_QUERY} AND ${IS_SEED} ORDER BY id`,
      [crawl.id, after],
    );
    yield* rows.map(({ url }) => url);
    answered = rows.some(({ state, location }) => state === 'fetched' && !location);
  }
}

async function seedEnd(pool: Pool, crawl: SharedCrawl, seed: string): Promise<SeedEnd | undefined> {
  const loaded = new Map<string, SeedRow | undefined>();
  for (;;) {
    const { url, end } = seedChain(seed, (hop) => loaded.get(hop));
    if (loaded.has(url)) return end && { ...end, seed };
    const { rows } = await pool.query<SeedRow>(
      `SELECT ${SEED_COLUMNS} FROM rxcrawl.urls WHERE crawl_id = $1 AND digest = $2`,
      [crawl.id, digestOf(normalizeEscapes(url))],
    );
    loaded.set(url, rows[0]);
  }
}
