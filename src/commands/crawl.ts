import { from } from 'rxjs';
import type { ClusterPlace } from '../cluster/database/crawls.js';
import { UsageError } from '../errors.js';
import type { Frontier } from '../frontier/frontier.js';
import { folderFrontier } from '../frontier/storage/sqlite.js';
import { crawl } from '../pipeline/crawl.js';
import { crawlSummary, type Ending, type Tally } from '../pipeline/report/tally.js';
import { settingsOf } from '../pipeline/settings.js';
import type { Database } from '../store/database.js';
import { holdsCrawl, withFolder } from '../store/folder.js';
import { seedEnd, storedSeeds, type SeedEnd } from '../store/seeds.js';
import { analyseBeside, withLibrary } from '../terminal/analysis.js';
import { INTERRUPTED, type Command } from '../terminal/command.js';
import { crawlPipeline } from '../terminal/crawl-pipeline.js';
import { clusterPlace, WORKER_FLAGS } from '../terminal/flags/cluster-flags.js';
import { CRAWL_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import { valuesOf, type Texts, type Values } from '../terminal/flags/flags.js';
import { flagNotes, meanings, sharedFlags, storedFlags } from '../terminal/flags/stored-flags.js';
import { givenSeeds } from '../terminal/input/given-seeds.js';
import { judgeSeeds } from '../terminal/judge-seeds.js';
import { warn } from '../terminal/output/messages.js';
import { watchCrawl } from '../terminal/watch-crawl.js';
import { absoluteUrl } from '../web/url/url.js';

/** Undefined when the crawl carries on from its stored seeds. */
type Seeds = Iterable<string> | undefined;

export const command: Command = {
  usage: '[url…] [options]',
  flags: { ...CRAWL_FLAGS, ...WORKER_FLAGS },
  examples: [
    ['https://example.com/docs/', 'Save all under /docs/'],
    ['example.com -d 2 --delay 1s', 'Two links deep, gently'],
    ['example.com --select title=h1', 'Scrape each heading'],
    ['', 'Carry on, with the same flags'],
    ['example.com --cluster postgres://db/crawls', 'Share it between machines'],
  ],

  async run(given) {
    const { dir, input } = valuesOf(
      { dir: CRAWL_FLAGS.dir, input: CRAWL_FLAGS.input },
      given.texts,
    );
    const place = clusterPlace(given.texts, WORKER_FLAGS);
    const seeds = await givenSeeds(given, input);
    if (place) return crawlOnCluster(place, given.texts, seeds);
    if (!seeds && !holdsCrawl(dir)) {
      throw new UsageError(
        `name a URL to crawl, or a list with --input; ${dir} holds no crawl yet`,
      );
    }
    const texts = seeds ? given.texts : { ...storedFlags(dir), ...given.texts };
    const flags = valuesOf(CRAWL_FLAGS, texts);
    if (flags.index && flags['no-save'])
      throw new UsageError('--index needs the pages that --no-save drops');
    const crawling = runCrawl(
      flags,
      seeds,
      folderFrontier(dir, flagNotes(texts)),
      (tally, ending) => crawlSummary(tally, { ...ending, dir, maxPages: flags['max-pages'] }),
    );
    const [ending] = await Promise.all([crawling, flags.index && analyseBeside(dir, crawling)]);
    if (ending === 'interrupted') return INTERRUPTED;
    await withFolder(dir, (db) => judgeSeeds(seedEnds(db, seeds), dir));
    return flags.index ? withLibrary(dir, () => undefined) : undefined;
  },
};

function runCrawl(
  flags: Values<typeof CRAWL_FLAGS>,
  seeds: Seeds,
  frontier: Frontier,
  summary: (tally: Tally, ending: Ending) => string[],
): ReturnType<typeof watchCrawl> {
  const pipeline = crawlPipeline(flags);
  const view = { summary, format: flags.format, printsFields: flags.select.length > 0 };
  return watchCrawl(view, frontier, (controls) =>
    from(seeds ?? []).pipe(
      crawl(pipeline, { ...fetchOptions(flags), retryFailed: flags['retry-failed'], ...controls }),
    ),
  );
}

/** Starts or joins a shared crawl, and works until that has drained. */
async function crawlOnCluster(place: ClusterPlace, typed: Texts, seeds: Seeds): Promise<number> {
  const own = valuesOf({ ...CRAWL_FLAGS, ...WORKER_FLAGS }, typed);
  if (own.index) throw new UsageError('--index needs a crawl folder, which "rxcrawl pull" makes');
  if (typed.dir) warn('--dir is not used: a cluster saves to its database, until "rxcrawl pull"');
  // These two throw on bad flags, which must not be stored for other workers.
  settingsOf(fetchOptions(own));
  crawlPipeline(own);

  const cluster = await import('../cluster/index.js');
  const label = cluster.placeLabel(place);
  const shared = await cluster.joinCrawl(place, {
    flags: sharedFlags(typed),
    hasSeeds: !!seeds,
    meanings,
    warn,
  });
  const flags = valuesOf(CRAWL_FLAGS, { ...typed, ...sharedFlags(shared) });
  const frontier = cluster.clusterFrontier(place.url, {
    name: place.name,
    lockDuration: own['lock-time'],
  });
  const ending = await runCrawl(flags, seeds, frontier, (tally, end) =>
    cluster.workerSummary(tally, { ...end, label, maxPages: flags['max-pages'] }),
  );
  if (ending === 'interrupted') return INTERRUPTED;
  await cluster.withCluster(place, (pool) =>
    judgeSeeds(cluster.seedEnds(pool, place, seeds), label),
  );
  return 0;
}

function* seedEnds(db: Database, seeds: Seeds): Iterable<SeedEnd | undefined> {
  for (const seed of seeds ?? storedSeeds(db)) yield seedEnd(db, absoluteUrl(seed));
}
