import type { ClusterPlace } from '../cluster/database/crawls.js';
import type { Frontier } from '../frontier/frontier.js';
import { refuseWithout, type Choice } from './crawl-pipeline.js';
import type { Texts } from './flags/flags.js';
import { flagsOfManners } from './flags/option-flags.js';
import { meanings, sharedFlags } from './flags/stored-flags.js';
import type { Terminal } from './terminal.js';

interface Worker {
  readonly lockDuration: number;
  readonly hasSeeds: boolean;
  readonly isRecrawl?: boolean;
}

/** Starts or joins a shared crawl. Resolves to the flags that hold for this worker, and its frontier. */
export async function joinCluster(
  place: ClusterPlace,
  choice: Choice,
  { lockDuration, hasSeeds, isRecrawl }: Worker,
  terminal: Terminal,
): Promise<{ texts: Texts; frontier: Frontier; label: string }> {
  const { typed } = choice;
  if (typed.dir)
    terminal.warn('--dir is not used: a cluster saves to its database, until "rxcrawl pull"');
  const cluster = await import('../cluster/index.js');
  const label = cluster.placeLabel(place);
  const shared = await cluster.joinCrawl(place, {
    flags: { ...sharedFlags(typed), ...(choice.file && { pipeline: ['own'] }) },
    inherit(isOwn, options) {
      if (isOwn) refuseWithout(choice, label);
      return sharedFlags(flagsOfManners(options));
    },
    hasSeeds,
    remembers: isRecrawl ? ['ignore-text'] : undefined,
    meanings,
    warn: terminal.warn,
  });
  const bodies = shared.bodies?.at(-1);
  const frontier = cluster.clusterFrontier(place.url, { name: place.name, lockDuration, bodies });
  return { texts: { ...typed, ...sharedFlags(shared) }, frontier, label };
}
