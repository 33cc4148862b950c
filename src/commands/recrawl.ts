import { from, tap } from 'rxjs';
import type { ClusterPlace } from '../cluster/database/crawls.js';
import { UsageError } from '../errors.js';
import type { CrawlEvent } from '../frontier/events.js';
import type { Frontier } from '../frontier/frontier.js';
import { folderFrontier } from '../frontier/storage/sqlite.js';
import { settingsOf } from '../pipeline/settings.js';
import { recrawl } from '../recrawl/recrawl.js';
import { nextDueText, scheduleOf } from '../recrawl/schedule.js';
import { readFolder } from '../store/folder.js';
import { storedSelectors } from '../store/selectors.js';
import { joinCluster } from '../terminal/cluster-runs.js';
import { choosePipeline, crawlPipeline, type Choice } from '../terminal/crawl-pipeline.js';
import type { Delivery } from '../terminal/delivery.js';
import { clusterPlace, WORKER_FLAGS } from '../terminal/flags/cluster-flags.js';
import {
  ASSET_FLAGS,
  CRAWL_FLAGS,
  FETCH_FLAGS,
  fetchOptions,
  PIPELINE_FLAG,
  RESUME_FLAGS,
} from '../terminal/flags/crawl-flags.js';
import {
  DIR_FLAG,
  namedSeeds,
  optional,
  toggle,
  valuesOf,
  type Values,
} from '../terminal/flags/flags.js';
import { defineTextCommand } from '../terminal/flags/selector-flags.js';
import { flagNotes, withStored, type StoredValues } from '../terminal/flags/stored-flags.js';
import { positiveDuration, text, wholeNumber } from '../terminal/flags/values.js';
import { runOnFolder, type FolderRun } from '../terminal/folder-runs.js';
import { EarlierRows } from '../terminal/folder-scrape.js';
import { parseSeed } from '../terminal/input/seed-url.js';
import { ChangeTally } from '../terminal/summary/changes.js';
import type { Verdict } from '../terminal/summary/verdict.js';
import type { Terminal } from '../terminal/terminal.js';
import { watchCrawl, type CrawlView } from '../terminal/watch-crawl.js';
import type { TextOptions } from '../text/main-text/selectors.js';

const BOUNDS = {
  'min-interval': optional('Least time between visits to a page (default: 1h)', positiveDuration),
  'max-interval': optional('Most time between visits to a page (default: 90d)', positiveDuration),
};

const FLAGS = {
  dir: DIR_FLAG,
  format: CRAWL_FLAGS.format,
  pipeline: PIPELINE_FLAG,
  all: toggle('Take every page, due or not'),
  watch: toggle('Keep running, and sleep until the next page is due'),
  force: CRAWL_FLAGS.force,
  notify: optional('POST the changes to this URL as JSON; env:VAR reads it from a variable', text),
  exec: optional('Give the changes to this shell command, on standard input', text),
  'ignore-text': CRAWL_FLAGS['ignore-text'],
  ...BOUNDS,
  ...ASSET_FLAGS,
  ...FETCH_FLAGS,
  ...RESUME_FLAGS,
  'max-pages': optional('Fetch only the pages that buy the most freshness', wholeNumber(0)),
  ...WORKER_FLAGS,
};

type RecrawlFlags = Values<typeof FLAGS> & StoredValues;

export const command = defineTextCommand({
  usage: '[url…]',
  takesWords: true,
  flags: FLAGS,
  examples: [
    ['', 'Fetch what is due, with the scope and politeness of the crawl'],
    ['--all --format jsonl', 'Everything, with what became of it'],
    ['--watch --min-interval 15m', 'Keep it fresh'],
    ['--notify env:WEBHOOK', 'Post what has changed to a chat'],
    ['--watch --cluster postgres://db/crawls', 'Share it between machines'],
  ],

  async run(flags, terminal, given) {
    const { dir, watch } = flags;
    const place = clusterPlace(given.texts, WORKER_FLAGS);
    // Opening the folder refuses one that holds no crawl, which seeds would otherwise start.
    if (!place) readFolder(dir, () => undefined);
    // A seed's password is never stored, so naming the seed is the only way to give it again.
    const named = namedSeeds(given).map(parseSeed);
    const choice = await choosePipeline(given.texts, terminal, named.length > 0);
    if (place) return recrawlOnCluster(place, flags, choice, named, terminal);
    const urls = [...named, ...choice.seeds];
    const delivery =
      (flags.notify ?? flags.exec) === undefined
        ? undefined
        : (await import('../terminal/delivery.js')).deliveryFor(dir, flags, terminal);
    const run = (part: FolderRun): Promise<Verdict> =>
      recrawlShare(flags, part, { choice, named, delivery }, terminal);
    const recrawling = (): Promise<number> =>
      runOnFolder('recrawl', dir, urls.length > 0 ? urls : undefined, choice, terminal, run, watch);
    return delivery ? delivery.around(recrawling, watch) : recrawling();
  },
});

/** Recrawls one group of the folder's sites, with the flags that are stored for that group. */
async function recrawlShare(
  own: Values<typeof FLAGS>,
  run: FolderRun,
  {
    choice,
    named: urls,
    delivery,
  }: { choice: Choice; named: string[]; delivery: Delivery | undefined },
  terminal: Terminal,
): Promise<Verdict> {
  const flags = withStored(own, { ...run.stored, ...choice.typed });
  // Of a recrawl's flags, only this one is remembered.
  const { 'ignore-text': ignored } = choice.typed;
  const notes = {
    ...run.share.notes,
    ...(ignored && flagNotes({ ...run.stored, 'ignore-text': ignored })),
  };
  const { dir } = flags;
  const pipeline = crawlPipeline(flags, choice);
  const frontier = folderFrontier(dir, { ...run.share, notes });
  const verdict = await runRecrawl(
    flags,
    urls,
    { frontier, selectors: storedSelectors(dir) },
    terminal,
    {
      pipeline,
      // A table of only the pages that changed could be taken for the whole.
      earlier:
        flags.format === 'csv' ? new EarlierRows(dir, run.share, pipeline.keep, 'true') : undefined,
      onEvent: (event) => delivery?.see(event),
      facts: async (ending) => ({
        ...run.facts(ending),
        nextDue: readFolder(dir, (db) => nextDueText(scheduleOf(db, Date.now()), Date.now())),
      }),
    },
  );
  delivery?.note(verdict.trouble);
  return verdict;
}

/** Starts or joins a recrawl of a shared crawl. */
async function recrawlOnCluster(
  place: ClusterPlace,
  own: Values<typeof FLAGS>,
  choice: Choice,
  urls: string[],
  terminal: Terminal,
): Promise<number> {
  if ((own.notify ?? own.exec) !== undefined || own.format === 'csv')
    throw new UsageError(
      '--notify, --exec and --format csv need a crawl folder. Use "rxcrawl pull", and then "changes" or "export"',
    );
  // This throws on bad flags, which must not be stored for other workers.
  settingsOf(fetchOptions(own, terminal));
  const worker = { lockDuration: own['lock-time'], hasSeeds: false, isRecrawl: true };
  const { texts, frontier, label } = await joinCluster(place, choice, worker, terminal);
  const flags = { ...withStored(own, texts), ...valuesOf(BOUNDS, texts) };
  const { nextDueOn } = await import('../cluster/index.js');
  const { code } = await runRecrawl(flags, urls, { frontier }, terminal, {
    pipeline: crawlPipeline(flags, choice),
    label,
    async facts() {
      const next = nextDueText(await nextDueOn(place, Date.now()), Date.now());
      return {
        job: 'recrawl',
        place: label,
        nextDue: `${next}. "rxcrawl pull" brings the changes`,
      };
    },
  });
  return code;
}

type Summary = Pick<CrawlView, 'pipeline' | 'earlier' | 'facts'> & {
  /** A cluster's name. */
  readonly label?: string;
  readonly onEvent?: (event: CrawlEvent) => void;
};

function runRecrawl(
  flags: RecrawlFlags,
  urls: readonly string[],
  where: { frontier: Frontier; selectors?: TextOptions },
  terminal: Terminal,
  { pipeline, earlier, facts, label, onEvent }: Summary,
): Promise<Verdict> {
  const {
    dir,
    all,
    watch,
    force,
    'min-interval': minInterval,
    'max-interval': maxInterval,
  } = flags;
  if (watch && pipeline.file && flags.format === 'csv')
    throw new UsageError(
      "a pipeline's CSV is printed at the end, which --watch never comes to. Use --format jsonl",
    );
  const own = { all, watch, force, minInterval, maxInterval, ignoreText: flags['ignore-text'] };
  const options = pipeline.options({ ...fetchOptions(flags, terminal), ...own, ...where });
  const changes = new ChangeTally();
  const view: CrawlView = {
    format: flags.format,
    pipeline,
    earlier,
    printsAll: watch,
    maxTime: flags['max-time'],
    figures: (tally) => [
      ...tally.figures(label ?? dir, 'a later recrawl'),
      ...changes.summary(dir),
    ],
    facts: async (ending) => ({
      ...(await facts(ending)),
      deadSeeds: changes.deadSeeds,
      hasNoBudget: flags['max-pages'] === 0,
    }),
  };
  return watchCrawl(view, terminal, (controls) =>
    from([...urls, ...(pipeline.file?.seeds ?? [])]).pipe(
      recrawl(pipeline.operator, { ...options, ...controls }),
      tap((event) => {
        changes.count(event);
        onEvent?.(event);
      }),
    ),
  );
}
