import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool } from 'pg';
import { UsageError } from '../errors.js';
import {
  addCrawl,
  crawlAt,
  findCrawl,
  noSuchCrawl,
  placeLabel,
  withCluster,
  type ClusterPlace,
  type StoredFlags,
} from './database/crawls.js';
import { inTransaction } from './database/sql.js';
import { IS_WORKING } from './database/worker-table.js';

/** Workers are often started together, and the one with the seeds may not be the first. */
const WAIT_FOR_SEEDS = 10_000;

interface Joiner {
  /** Those of its flags that hold for all workers. */
  readonly flags: StoredFlags;
  readonly hasSeeds: boolean;
  /** Of a recrawl, whose flags hold only for its run: the names of those that the next one keeps. */
  readonly remembers?: readonly string[];
  /** The flags that a program's options stand for. It throws if the crawl needs a pipeline that this worker lacks. */
  readonly inherit: (isOwnPipeline: boolean, options: string | undefined) => StoredFlags;
  /** Each flag's value in a form that is equal whenever the meaning is. */
  readonly meanings: (flags: StoredFlags) => ReadonlyMap<string, string>;
  readonly warn: (message: string) => void;
}

/** Starts or finds a shared crawl, and resolves to the flags that all its workers use. */
export const joinCrawl = (place: ClusterPlace, joiner: Joiner): Promise<StoredFlags> =>
  withCluster(place, async (pool) => {
    const { remembers } = joiner;
    if (remembers) await crawlAt(pool, place);
    else if (!joiner.hasSeeds) await awaitSeeds(pool, place, joiner);
    const agreed = await agreeOnFlags(
      pool,
      place.name,
      ({ flags, recrawl, notes, urls, isRunning }) => {
        // When a program started a crawl, rxcrawl 0.1 stored neither its options nor that it has a pipeline.
        const isUnknown = !flags && urls > 0 && notes.options === undefined;
        const inherited = joiner.inherit(
          isUnknown || !!(notes.pipeline ?? flags?.pipeline),
          notes.options,
        );
        const stored = flags ?? (notes.options ? inherited : null);
        if (!remembers)
          return { flags: merged(joiner, stored, isRunning, placeLabel(place)), recrawl: null };
        const { 'max-pages': _, ...ofCrawl } = stored ?? {};
        const kept = Object.fromEntries(
          Object.entries(joiner.flags).filter(([name]) => remembers.includes(name)),
        );
        const running = isRunning ? recrawl : null;
        return {
          flags: stored && { ...stored, ...kept },
          recrawl: merged(joiner, running ?? ofCrawl, !!running, placeLabel(place)),
        };
      },
    );
    return (agreed.recrawl ?? agreed.flags)!;
  });

async function awaitSeeds(pool: Pool, place: ClusterPlace, { warn }: Joiner): Promise<void> {
  const deadline = performance.now() + WAIT_FOR_SEEDS;
  for (let tries = 0; ; tries++) {
    const found = await findCrawl(pool, place.name);
    if (found?.urls && (found.flags ?? found.notes.options)) return;
    if (found?.urls) {
      throw new UsageError(
        `a program started ${placeLabel(place)}, so its options are not stored. To join it, give a seed and the flags`,
      );
    }
    if (performance.now() > deadline) {
      throw new UsageError(`${await noSuchCrawl(pool, place)}. To start one, name a URL to crawl`);
    }
    if (tries === 4)
      warn(`waiting up to ${WAIT_FOR_SEEDS / 1000} s for ${placeLabel(place)} to start`);
    await sleep(250);
  }
}

/** Flags that are left out keep their stored values. Others change only while no worker runs. */
function merged(
  { flags: given, meanings }: Joiner,
  flags: StoredFlags | null,
  isRunning: boolean,
  label: string,
): StoredFlags {
  const wanted = { ...flags, ...given };
  if (!flags || !isRunning) return wanted;
  const [ours, theirs] = [meanings(wanted), meanings(flags)];
  const differences = Object.keys(given)
    .filter((name) => ours.get(name) !== theirs.get(name))
    .map(
      (name) =>
        `--${name} is ${given[name]?.join(' ')} here and ${flags[name]?.join(' ') ?? 'not set'} there`,
    );
  if (differences.length === 0) return flags;
  throw new UsageError(
    `${label} is running with other flags: ${differences.join(', ')}. Leave them out to join it, or stop all its workers to change them`,
  );
}

interface Agreed {
  /** Null for a new crawl, and for one that a program started. */
  readonly flags: StoredFlags | null;
  /** Those of the last run, if that was a recrawl. */
  readonly recrawl: StoredFlags | null;
}

interface CurrentFlags extends Agreed {
  readonly notes: Readonly<Record<string, string | undefined>>;
  readonly urls: number;
  readonly isRunning: boolean;
}

/** A worker that has agreed on the flags counts as running until it has joined, or for this long. */
const JOINS_WITHIN = '10 s';

const CURRENT_FLAGS = `
  SELECT settings -> 'flags' AS flags, settings -> 'recrawl' AS recrawl, notes, urls,
    EXISTS (SELECT FROM rxcrawl.workers WHERE crawl_id = crawls.id AND ${IS_WORKING})
    OR coalesce(agreed_at > now() - interval '${JOINS_WITHIN}', false)
      AND NOT EXISTS (SELECT FROM rxcrawl.workers WHERE crawl_id = crawls.id AND started_at >= agreed_at)
    AS "isRunning"
  FROM rxcrawl.crawls, CAST(settings ->> 'agreedAt' AS timestamptz) AS agreed_at
  WHERE name = $1 FOR UPDATE OF crawls`;

/** Stores the flags that `decide` returns, making the crawl if need be. Workers do so one by one. */
function agreeOnFlags(
  pool: Pool,
  name: string,
  decide: (current: CurrentFlags) => Agreed,
): Promise<Agreed> {
  return inTransaction(pool, async (client) => {
    await addCrawl(client, name);
    const { rows } = await client.query<CurrentFlags>(CURRENT_FLAGS, [name]);
    const agreed = decide(rows[0] as CurrentFlags);
    await client.query(
      `UPDATE rxcrawl.crawls SET settings = json_build_object('flags', $2::json, 'recrawl', $3::json, 'agreedAt', now())
       WHERE name = $1`,
      [name, JSON.stringify(agreed.flags), JSON.stringify(agreed.recrawl)],
    );
    return agreed;
  });
}
