import type { ClusterPlace } from '../../cluster/database/crawls.js';
import type { Fields } from '../../scrape/select.js';
import type { CommandPipeline } from '../crawl-pipeline.js';
import type { Ending, RunFacts } from './facts.js';
import { deadSeeds } from './seeds.js';
import { unmatchedOf } from './unmatched.js';

/** What a cluster's database adds to the facts about a worker's run. */
export async function workerFacts(
  place: ClusterPlace,
  seeds: Iterable<string> | undefined,
  pipeline: CommandPipeline,
  { tally, interrupted }: Ending,
  warn: (message: string) => void,
): Promise<Omit<RunFacts, keyof Ending>> {
  const cluster = await import('../../cluster/index.js');
  const own = { job: 'worker', place: cluster.placeLabel(place) } as const;
  if (interrupted) return own;
  const wholeCrawl = tally.hasPages ? undefined : await cluster.clusterStatusOf(place);
  return cluster.withCluster(place, async (pool) => {
    const { scraper, keep, saves } = pipeline;
    const ends = cluster.seedEnds(pool, place, seeds);
    const facts = {
      ...own,
      wholeCrawl,
      deadSeeds: await deadSeeds(ends, own.place, tally.hasPages, warn),
    };
    if (!scraper && keep.length === 0) return facts;
    const { hasSaved, records } = await cluster.resultsOf(pool, place);
    for (const json of records) scraper?.recall(JSON.parse(json) as Fields[]);
    return { ...facts, unmatched: unmatchedOf(pipeline, hasSaved || !saves) };
  });
}
