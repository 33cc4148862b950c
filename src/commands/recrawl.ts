import { from, tap } from 'rxjs';
import { UsageError } from '../errors.js';
import { folderFrontier } from '../frontier/storage/sqlite.js';
import { recrawl } from '../recrawl/recrawl.js';
import { nextDueText, scheduleOf } from '../recrawl/schedule.js';
import { readFolder } from '../store/folder.js';
import { storedSelectors } from '../store/selectors.js';
import { choosePipeline, crawlPipeline, type Choice } from '../terminal/crawl-pipeline.js';
import type { Delivery } from '../terminal/delivery.js';
import {
  ASSET_FLAGS,
  CRAWL_FLAGS,
  FETCH_FLAGS,
  fetchOptions,
  PIPELINE_FLAG,
  RESUME_FLAGS,
} from '../terminal/flags/crawl-flags.js';
import { DIR_FLAG, namedSeeds, optional, toggle, type Values } from '../terminal/flags/flags.js';
import { defineTextCommand } from '../terminal/flags/selector-flags.js';
import { flagNotes, withStored } from '../terminal/flags/stored-flags.js';
import { positiveDuration, text, wholeNumber } from '../terminal/flags/values.js';
import { runOnFolder, type FolderRun } from '../terminal/folder-runs.js';
import { EarlierRows } from '../terminal/folder-scrape.js';
import { parseSeed } from '../terminal/input/seed-url.js';
import { ChangeTally } from '../terminal/summary/changes.js';
import type { Verdict } from '../terminal/summary/verdict.js';
import type { Terminal } from '../terminal/terminal.js';
import { watchCrawl, type CrawlView } from '../terminal/watch-crawl.js';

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
  'min-interval': optional('Least time between visits to a page (default: 1h)', positiveDuration),
  'max-interval': optional('Most time between visits to a page (default: 90d)', positiveDuration),
  ...ASSET_FLAGS,
  ...FETCH_FLAGS,
  ...RESUME_FLAGS,
  'max-pages': optional('Fetch only the pages that buy the most freshness', wholeNumber(0)),
};

export const command = defineTextCommand({
  usage: '[url…]',
  takesWords: true,
  flags: FLAGS,
  examples: [
    ['', 'Fetch what is due, with the scope and politeness of the crawl'],
    ['--all --format jsonl', 'Everything, with what became of it'],
    ['--watch --min-interval 15m', 'Keep it fresh'],
    ['--notify env:WEBHOOK', 'Post what has changed to a chat'],
  ],

  async run(flags, terminal, given) {
    const { dir, watch } = flags;
    // Opening the folder refuses one that holds no crawl, which seeds would otherwise start.
    readFolder(dir, () => undefined);
    // A seed's password is never stored, so naming the seed is the only way to give it again.
    const named = namedSeeds(given).map(parseSeed);
    const choice = await choosePipeline(given.texts, terminal, named.length > 0);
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
  const { dir, all, watch, 'min-interval': minInterval, 'max-interval': maxInterval } = flags;
  const pipeline = crawlPipeline(flags, choice);
  if (watch && choice.file && flags.format === 'csv')
    throw new UsageError(
      "a pipeline's CSV is printed at the end, which --watch never comes to. Use --format jsonl",
    );
  const options = pipeline.options({
    ...fetchOptions(flags, terminal),
    all,
    watch,
    force: flags.force,
    minInterval,
    maxInterval,
    frontier: folderFrontier(dir, { ...run.share, notes }),
    ignoreText: flags['ignore-text'],
    selectors: storedSelectors(dir),
  });
  const changes = new ChangeTally();

  const view: CrawlView = {
    format: flags.format,
    pipeline,
    // A table of only the pages that changed could be taken for the whole.
    earlier:
      flags.format === 'csv' ? new EarlierRows(dir, run.share, pipeline.keep, 'true') : undefined,
    printsAll: watch,
    maxTime: flags['max-time'],
    figures: (tally) => [...tally.figures(dir, 'a later recrawl'), ...changes.summary(dir)],
    facts: async (ending) => ({
      ...run.facts(ending),
      deadSeeds: changes.refusal && !ending.tally.hasPages ? [changes.refusal] : undefined,
      nextDue: readFolder(dir, (db) => nextDueText(scheduleOf(db, Date.now()), Date.now())),
      hasNoBudget: flags['max-pages'] === 0,
    }),
  };
  const verdict = await watchCrawl(view, terminal, (controls) =>
    from([...urls, ...(choice.file?.seeds ?? [])]).pipe(
      recrawl(pipeline.operator, { ...options, ...controls }),
      tap((event) => {
        changes.count(event);
        delivery?.see(event);
      }),
    ),
  );
  delivery?.note(verdict.trouble);
  return verdict;
}
