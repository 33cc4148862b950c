import { from } from 'rxjs';
import { UsageError } from '../errors.js';
import { folderFrontier } from '../frontier/storage/sqlite.js';
import { crawl } from '../pipeline/crawl.js';
import { crawlSummary } from '../pipeline/report/tally.js';
import type { Database } from '../store/database.js';
import { holdsCrawl, withFolder } from '../store/folder.js';
import { seedEnd, storedSeeds, type SeedEnd } from '../store/seeds.js';
import { absoluteUrl } from '../web/url/url.js';
import { analyseBeside, withLibrary } from '../terminal/analysis.js';
import { clusterPlace, WORKER_FLAGS } from '../terminal/flags/cluster-flags.js';
import { INTERRUPTED, type Command } from '../terminal/command.js';
import { CRAWL_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import { valuesOf } from '../terminal/flags/flags.js';
import { folderPipeline } from '../terminal/folder-pipeline.js';
import { givenSeeds } from '../terminal/input/given-seeds.js';
import { judgeSeeds } from '../terminal/seed-verdict.js';
import { flagNotes, storedFlags } from '../terminal/flags/stored-flags.js';
import { watchCrawl } from '../terminal/watch-crawl.js';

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
    if (place)
      return (await import('../terminal/cluster-worker.js')).work(place, given.texts, seeds);
    if (!seeds && !holdsCrawl(dir)) {
      throw new UsageError(
        `name a URL to crawl, or a list with --input; ${dir} holds no crawl yet`,
      );
    }
    const texts = seeds ? given.texts : { ...storedFlags(dir), ...given.texts };
    const flags = valuesOf(CRAWL_FLAGS, texts);
    if (flags.index && flags['no-save'])
      throw new UsageError('--index needs the pages that --no-save drops');
    const pipeline = folderPipeline(flags);
    const crawling = watchCrawl(
      {
        summary: (tally, ending) =>
          crawlSummary(tally, { ...ending, dir, maxPages: flags['max-pages'] }),
        format: flags.format,
        printsFields: flags.select.length > 0,
      },
      folderFrontier(dir, flagNotes(texts)),
      (controls) =>
        from(seeds ?? []).pipe(
          crawl(pipeline, {
            ...fetchOptions(flags),
            retryFailed: flags['retry-failed'],
            ...controls,
          }),
        ),
    );
    const [ending] = await Promise.all([crawling, flags.index && analyseBeside(dir, crawling)]);
    if (ending === 'interrupted') return INTERRUPTED;
    await withFolder(dir, (db) => judgeSeeds(seedEnds(db, seeds), dir));
    return flags.index ? withLibrary(dir, () => undefined) : undefined;
  },
};

function* seedEnds(
  db: Database,
  seeds: Iterable<string> | undefined,
): Iterable<SeedEnd | undefined> {
  for (const seed of seeds ?? storedSeeds(db)) yield seedEnd(db, absoluteUrl(seed));
}
