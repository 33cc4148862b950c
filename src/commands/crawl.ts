import { from } from 'rxjs';
import { FatalError, UsageError } from '../errors.js';
import { folderFrontier } from '../frontier/sqlite.js';
import { crawl } from '../pipeline/crawl.js';
import { seedProblem } from '../report/seeds.js';
import { crawlSummary } from '../report/tally.js';
import { warn } from '../report/terminal.js';
import type { Database } from '../store/database.js';
import { holdsCrawl, readFolder } from '../store/folder.js';
import { seedEnd, storedSeeds } from '../store/seeds.js';
import { absoluteUrl } from '../web/url.js';
import { analyseBeside, withLibrary } from './analysis.js';
import { INTERRUPTED, type Command } from './command.js';
import { CRAWL_FLAGS, fetchOptions } from './crawl-flags.js';
import { valuesOf } from './flags.js';
import { folderPipeline } from './folder-pipeline.js';
import { givenSeeds } from './given-seeds.js';
import { flagNotes, storedFlags } from './stored-flags.js';
import { watchCrawl } from './watch-crawl.js';

export const command: Command = {
  usage: '[url…] [options]',
  flags: CRAWL_FLAGS,
  examples: [
    ['https://example.com/docs/', 'Save all under /docs/'],
    ['example.com -d 2 --delay 1s', 'Two links deep, gently'],
    ['example.com --select title=h1', 'Scrape each heading'],
    ['', 'Carry on, with the same flags'],
  ],

  async run(given) {
    const { dir, input } = valuesOf(
      { dir: CRAWL_FLAGS.dir, input: CRAWL_FLAGS.input },
      given.texts,
    );
    const seeds = await givenSeeds(given, input);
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
    readFolder(dir, (db) => judgeSeeds(db, dir, seeds));
    return flags.index ? withLibrary(dir, () => undefined) : undefined;
  },
};

const SEEDS_TO_EXPLAIN = 5;
/** Once one has answered, a long list is not gone through to its end. */
const SEEDS_TO_LOOK_AT = 1000;

/** Says what became of the seeds that led nowhere, and fails if no seed got an answer. */
function judgeSeeds(db: Database, dir: string, seeds: Iterable<string> | undefined): void {
  const problems: string[] = [];
  let answered = false;
  let count = 0;
  for (const seed of seeds ?? storedSeeds(db)) {
    if (answered && count >= SEEDS_TO_LOOK_AT) break;
    count++;
    const end = seedEnd(db, absoluteUrl(seed));
    answered ||= end?.state === 'fetched' || end?.state === 'queued' || end?.reason === 'scope';
    const problem = end && seedProblem(end);
    if (problem && problems.length < SEEDS_TO_EXPLAIN) problems.push(problem);
  }
  if (count === 0) throw new UsageError(`name a URL to crawl; ${dir} holds no seeds`);
  if (!answered) throw new FatalError(`no seed could be fetched: ${problems.join('; ')}`);
  problems.forEach(warn);
}
