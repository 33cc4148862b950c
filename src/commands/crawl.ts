import { BehaviorSubject, combineLatest, from, map, tap, type Observable } from 'rxjs';
import type { ClusterPlace } from '../cluster/database/crawls.js';
import { crawl } from '../crawl/crawl.js';
import { UsageError } from '../errors.js';
import type { Frontier } from '../frontier/frontier.js';
import { folderFrontier } from '../frontier/storage/sqlite.js';
import type { Seed } from '../pipeline/seed.js';
import { settingsOf, type EngineOptions } from '../pipeline/settings.js';
import { holdsPages, holdsRecords } from '../scrape/fetched-pages.js';
import type { Database } from '../store/database.js';
import { holdsCrawl, readFolder, withFolder } from '../store/folder.js';
import { isStuckAtSeeds, seedEnd, storedSeeds, type SeedEnd } from '../store/seeds.js';
import { storeSelectors } from '../store/selectors.js';
import { analyseBeside, withLibrary } from '../terminal/analysis.js';
import { joinCluster } from '../terminal/cluster-runs.js';
import { defineCommand, INTERRUPTED } from '../terminal/command.js';
import { choosePipeline, crawlPipeline, type Choice } from '../terminal/crawl-pipeline.js';
import { clusterPlace, WORKER_FLAGS } from '../terminal/flags/cluster-flags.js';
import { CRAWL_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import type { Values } from '../terminal/flags/flags.js';
import { SELECTOR_FLAGS, selectorsOf } from '../terminal/flags/selector-flags.js';
import { flagNotes, heldFlags, heldLine, withStored } from '../terminal/flags/stored-flags.js';
import { runOnFolder, type FolderRun } from '../terminal/folder-runs.js';
import { carryOnScraping } from '../terminal/folder-scrape.js';
import { givenSeeds, seedStream } from '../terminal/input/seeds.js';
import type { Verdict } from '../terminal/summary/verdict.js';
import { deadSeeds, unmatchedInFolder, workerFacts } from '../terminal/summary/whole-crawl.js';
import type { Terminal } from '../terminal/terminal.js';
import { watchCrawl, type CrawlView } from '../terminal/watch-crawl.js';
import { oneLine } from '../text/format/printable.js';
import { siteOf } from '../web/url/scope.js';
import { absoluteUrl } from '../web/url/url.js';

/** The seeds are undefined when a crawl carries on from those that it has stored. */
type Seeds = Iterable<string> | undefined;

const FLAGS = { ...CRAWL_FLAGS, ...SELECTOR_FLAGS, ...WORKER_FLAGS };
type CrawlFlags = Values<typeof FLAGS>;

export const command = defineCommand({
  usage: '[url…]',
  takesWords: true,
  flags: FLAGS,
  examples: [
    ['https://example.com/docs/', 'Save all under /docs/'],
    ['example.com -d 2 --delay 1s', 'Two links deep, gently'],
    ['example.com --select title=h1', 'Scrape each heading'],
    ['example.com --each li --select name=h2 --format csv', 'A row for each item'],
    [`example.com --keep '\\.pdf$'`, 'Save only the PDFs'],
    ['--pipeline shop.ts', 'Run operators of your own'],
    ['', 'Carry on, with the same flags'],
    ['example.com --cluster postgres://db/crawls', 'Share it between machines'],
  ],

  async run(flags, terminal, given) {
    const { dir, input } = flags;
    const place = clusterPlace(given.texts, WORKER_FLAGS);
    const named = await givenSeeds(given, input, terminal.io);
    const choice = await choosePipeline(given.texts, terminal, !!named);
    const seeds = named ?? (choice.seeds.length > 0 ? choice.seeds : undefined);
    if (place) return crawlOnCluster(place, flags, choice, seeds, terminal);
    if (!seeds && !holdsCrawl(dir)) {
      throw new UsageError(
        `name a URL to crawl, or a list with --input; ${dir} holds no crawl yet`,
      );
    }
    return runOnFolder('crawl', dir, seeds, choice, terminal, (run) =>
      crawlInFolder(run, flags, choice, seeds, terminal),
    );
  },
});

async function crawlInFolder(
  run: FolderRun,
  own: CrawlFlags,
  choice: Choice,
  seeds: Seeds,
  terminal: Terminal,
): Promise<Verdict> {
  const { dir } = own;
  const { typed } = choice;
  const { share, stored, wasCutShort } = run;
  const hasRecords = holdsCrawl(dir) && readFolder(dir, (db) => holdsRecords(db, share));
  const held = seeds ? heldFlags(stored, typed, hasRecords) : stored;
  const texts = { ...held, ...typed };
  const flags = withStored(own, texts);
  if (flags.index && flags['no-save'])
    throw new UsageError('--index needs the pages that --no-save drops');
  // These two throw on bad flags, before anything is stored.
  fetchOptions(flags, terminal);
  const pipeline = crawlPipeline(flags, choice);
  storeSelectors(dir, selectorsOf(flags));
  const line = heldLine(held, typed);
  if (line) terminal.tell(oneLine(line));
  const noted = { ...share, notes: { ...share.notes, ...flagNotes(texts), options: '' } };
  const { assets } = flags;
  const earlier = await carryOnScraping({ dir, share: noted, pipeline, stored, texts, assets });
  const frontier = folderFrontier(dir, noted);
  const retries = { 'retry-failed': flags['retry-failed'] || wasCutShort };
  const crawling = runCrawl({ ...flags, ...retries }, seeds, frontier, terminal, {
    pipeline,
    earlier,
    figures: (tally) => tally.figures(dir),
    facts: async (ending) =>
      ending.interrupted
        ? run.facts(ending)
        : withFolder(dir, async (db) => ({
            ...run.facts(ending),
            deadSeeds: await deadSeeds(
              seedEnds(db, seeds),
              dir,
              ending.tally.hasPages || ((flags.sitemap || !!choice.file) && holdsPages(db, share)),
              terminal.warn,
            ),
            isStuckAtSeeds: isStuckAtSeeds(db, (host) => !share.setAside.has(siteOf(`${host}/`))),
            unmatched: unmatchedInFolder(dir, db, share, pipeline),
          })),
  });
  const [verdict] = await Promise.all([
    crawling,
    flags.index && analyseBeside(dir, crawling, terminal),
  ]);
  // Opening the library analyses the pages that came in after the last look.
  if (flags.index && verdict.code !== INTERRUPTED)
    await withLibrary(dir, terminal, () => undefined);
  return verdict;
}

function runCrawl(
  flags: CrawlFlags,
  seeds: Seeds,
  frontier: Frontier,
  terminal: Terminal,
  summary: Pick<CrawlView, 'figures' | 'facts' | 'pipeline' | 'earlier'>,
): Promise<Verdict> {
  const { pipeline } = summary;
  // A long list takes seconds to queue. The crawl waits for that, while Ctrl-C is still heard.
  const isSeeding = new BehaviorSubject(true);
  const view: CrawlView = {
    ...summary,
    facts: async (ending) => ({ ...(await summary.facts(ending)), isSeeding: isSeeding.value }),
    format: flags.format,
    maxTime: flags['max-time'],
  };
  const options: EngineOptions = pipeline.options({
    ...fetchOptions(flags, terminal),
    retryFailed: flags['retry-failed'],
    force: flags.force,
    frontier,
  });
  return watchCrawl(view, terminal, (controls) => {
    const paused = combineLatest([isSeeding, controls.paused]).pipe(
      map((reasons) => reasons.includes(true)),
    );
    const own = pipeline.file?.seeds ?? [];
    return (own.length > 0 ? from(own) : (seedStream(seeds ?? []) as Observable<Seed>)).pipe(
      tap({ complete: () => isSeeding.next(false) }),
      crawl(pipeline.operator, { ...options, ...controls, paused }),
    );
  });
}

/** Starts or joins a shared crawl, and works until that has drained. */
async function crawlOnCluster(
  place: ClusterPlace,
  own: CrawlFlags,
  choice: Choice,
  seeds: Seeds,
  terminal: Terminal,
): Promise<number> {
  const { typed } = choice;
  if (own.index) throw new UsageError('--index needs a crawl folder, which "rxcrawl pull" makes');
  if (typed.content || typed.drop) {
    throw new UsageError(
      '--content and --drop belong to a crawl folder, which "rxcrawl pull" makes',
    );
  }
  // These two throw on bad flags, which must not be stored for other workers.
  settingsOf(fetchOptions(own, terminal));
  crawlPipeline(own, choice);

  const worker = { lockDuration: own['lock-time'], hasSeeds: !!seeds };
  const { texts, frontier, label } = await joinCluster(place, choice, worker, terminal);
  const flags = withStored(own, texts);
  const pipeline = crawlPipeline(flags, choice);
  const { code } = await runCrawl(flags, seeds, frontier, terminal, {
    pipeline,
    figures: (tally) => tally.figures(label),
    facts: (ending) => workerFacts(place, seeds, pipeline, ending, terminal.warn),
  });
  return code;
}

function* seedEnds(db: Database, seeds: Seeds): Iterable<SeedEnd | undefined> {
  for (const seed of seeds ?? storedSeeds(db)) yield seedEnd(db, absoluteUrl(seed));
}
