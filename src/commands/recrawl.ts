import { from, tap } from 'rxjs';
import { folderFrontier } from '../frontier/storage/sqlite.js';
import { recrawl } from '../recrawl/recrawl.js';
import { scheduleOf, nextDueText } from '../recrawl/schedule.js';
import { ChangeTally } from '../recrawl/summary.js';
import { readFolder } from '../store/folder.js';
import { storedSelectors } from '../store/selectors.js';
import type { Share } from '../store/site-groups.js';
import type { Command } from '../terminal/command.js';
import { crawlPipeline } from '../terminal/crawl-pipeline.js';
import { CRAWL_FLAGS, FETCH_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import {
  optional,
  toggle,
  valuesOf,
  namedSeeds,
  DIR_FLAG,
  type Texts,
} from '../terminal/flags/flags.js';
import { withSelectorFlags } from '../terminal/flags/selector-flags.js';
import { positiveDuration, wholeNumber } from '../terminal/flags/values.js';
import { runOnFolder } from '../terminal/folder-runs.js';
import { parseSeed } from '../terminal/input/seed-url.js';
import { watchCrawl, type CrawlView } from '../terminal/watch-crawl.js';
import { plural } from '../text/format/figures.js';

const FLAGS = {
  dir: DIR_FLAG,
  format: CRAWL_FLAGS.format,
  all: toggle('Take every page, due or not'),
  watch: toggle('Keep running, and sleep until the next page is due'),
  'min-interval': optional('Least time between visits to a page (default: 1h)', positiveDuration),
  'max-interval': optional('Most time between visits to a page (default: 90d)', positiveDuration),
  ...FETCH_FLAGS,
  'max-pages': optional('Fetch only the pages that buy the most freshness', wholeNumber(0)),
};

export const command: Command = withSelectorFlags({
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['', 'Fetch what is due, with the scope and politeness of the crawl'],
    ['--all --format jsonl', 'Everything, with what became of it'],
    ['--watch --min-interval 15m', 'Keep it fresh'],
  ],

  run(given) {
    const typed = given.texts;
    const { dir, watch } = valuesOf({ dir: DIR_FLAG, watch: FLAGS.watch }, typed);
    // Opening the folder refuses one that holds no crawl, which seeds would otherwise start.
    readFolder(dir, () => undefined);
    // A seed's password is never stored, so naming the seed is the only way to give it again.
    const urls = namedSeeds(given).map(parseSeed);
    const run = (share: Share, stored: Texts): Promise<number> =>
      recrawlShare(dir, share, urls, { ...stored, ...typed });
    return runOnFolder(dir, urls.length > 0 ? urls : undefined, run, watch);
  },
});

/** Recrawls one group of the folder's sites, with the flags that are stored for that group. */
function recrawlShare(dir: string, share: Share, urls: string[], texts: Texts): Promise<number> {
  const flags = valuesOf({ ...CRAWL_FLAGS, ...FLAGS }, texts);
  const { all, watch, 'min-interval': minInterval, 'max-interval': maxInterval } = flags;
  const pipeline = crawlPipeline(flags);
  const options = {
    ...fetchOptions(flags),
    all,
    watch,
    minInterval,
    maxInterval,
    ...pipeline.options,
    frontier: folderFrontier(dir, share),
    selectors: storedSelectors(dir),
  };
  const changes = new ChangeTally();

  const view: CrawlView = {
    format: flags.format,
    pipeline,
    printsAll: watch,
    maxTime: flags['max-time'],
    figures: (tally) => [...tally.figures(dir, 'a later recrawl'), ...changes.summary(dir)],
    judge: async () => changes.judge(),
    verdict(tally, { queued, interrupted, isOutOfTime }) {
      const next = readFolder(dir, (db) => nextDueText(scheduleOf(db, Date.now()), Date.now()));
      const left =
        queued > 0 ? `${plural(queued, 'URL')} still queued: the same command carries on` : next;
      if (interrupted) return `Interrupted. ${left}`;
      if (queued > 0) return `Done, up to ${isOutOfTime ? '--max-time' : '--max-pages'}. ${left}`;
      if (!tally.isEmpty) return `Done. ${next}`;
      return `${flags['max-pages'] === 0 ? 'Nothing fetched' : 'Nothing is due'}. ${next}`;
    },
  };
  return watchCrawl(view, (controls) =>
    from(urls).pipe(
      recrawl(pipeline.operator, { ...options, ...controls }),
      tap((event) => changes.count(event)),
    ),
  );
}
