import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool } from 'pg';
import { from } from 'rxjs';
import { clusterFrontier } from '../cluster/cluster-frontier.js';
import {
  findCrawl,
  noSuchCrawl,
  placeLabel,
  withCluster,
  type ClusterPlace,
} from '../cluster/database/crawls.js';
import { agreeOnFlags, type Standing } from '../cluster/database/flags.js';
import { workerSummary } from '../cluster/report.js';
import { seedEnds } from '../cluster/seed-ends.js';
import { UsageError } from '../errors.js';
import { crawl } from '../pipeline/crawl.js';
import { settingsOf } from '../pipeline/options.js';
import { INTERRUPTED } from './command.js';
import { WORKER_FLAGS } from './flags/cluster-flags.js';
import { CRAWL_FLAGS, fetchOptions } from './flags/crawl-flags.js';
import { valuesOf, type Texts } from './flags/flags.js';
import { sharedFlags } from './flags/stored-flags.js';
import { folderPipeline } from './folder-pipeline.js';
import { warn } from './output/messages.js';
import { judgeSeeds } from './seed-verdict.js';
import { watchCrawl } from './watch-crawl.js';

/** Workers are often started together, and the one with the seeds may not be the first. */
const WAIT_FOR_SEEDS = 10_000;

/** `crawl --cluster`: starts or joins a shared crawl, and works until that has drained. */
export async function work(
  place: ClusterPlace,
  typed: Texts,
  seeds: Iterable<string> | undefined,
): Promise<number> {
  const own = valuesOf({ ...CRAWL_FLAGS, ...WORKER_FLAGS }, typed);
  if (own.index) throw new UsageError('--index needs a crawl folder, which "rxcrawl pull" makes');
  if (typed.dir) warn('--dir is not used: a cluster saves to its database, until "rxcrawl pull"');
  // Flags that these refuse must not be stored.
  settingsOf(fetchOptions(own));
  folderPipeline(own);

  const label = placeLabel(place);
  const shared = await withCluster(place, async (pool) => {
    if (!seeds) await awaitSeeds(pool, place);
    return agreeOnFlags(pool, place.name, (standing) =>
      merged(sharedFlags(typed), standing, label),
    );
  });
  const flags = valuesOf(CRAWL_FLAGS, { ...typed, ...sharedFlags(shared) });
  const ending = await watchCrawl(
    {
      summary: (tally, end) =>
        workerSummary(tally, { ...end, label, maxPages: flags['max-pages'] }),
      format: flags.format,
      printsFields: flags.select.length > 0,
    },
    clusterFrontier(place.url, { name: place.name, lockDuration: own['lock-time'] }),
    (controls) =>
      from(seeds ?? []).pipe(
        crawl(folderPipeline(flags), {
          ...fetchOptions(flags),
          retryFailed: flags['retry-failed'],
          ...controls,
        }),
      ),
  );
  if (ending === 'interrupted') return INTERRUPTED;
  await withCluster(place, (pool) => judgeSeeds(seedEnds(pool, place, seeds), label));
  return 0;
}

async function awaitSeeds(pool: Pool, place: ClusterPlace): Promise<void> {
  const deadline = performance.now() + WAIT_FOR_SEEDS;
  for (let tries = 0; ; tries++) {
    const found = await findCrawl(pool, place.name);
    if (found?.urls && found.flags) return;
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

/** A flag that is left out is the crawl's. One that differs replaces it, unless the crawl is running. */
function merged(given: Texts, { flags, isRunning }: Standing, label: string): Texts {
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

/** So that `1s` equals `1000ms`, and the order of patterns does not count. */
function meanings(texts: Texts): Map<string, string> {
  const values = Object.entries(valuesOf(CRAWL_FLAGS, texts));
  return new Map(
    values.map(([name, value]) => [name, JSON.stringify([value].flat().map(String).toSorted())]),
  );
}
