import { from, tap } from 'rxjs';
import { sqliteFrontier } from '../frontier/storage/sqlite.js';
import { recrawl } from '../recrawl/recrawl.js';
import { ChangeTally, nextDueText } from '../recrawl/summary.js';
import { readFolder } from '../store/folder.js';
import { scheduleOf } from '../recrawl/history.js';
import { INTERRUPTED, type Command } from '../terminal/command.js';
import { CRAWL_FLAGS, FETCH_FLAGS, fetchOptions } from '../terminal/flags/crawl-flags.js';
import { crawlPipeline } from '../terminal/crawl-pipeline.js';
import { optional, toggle, valuesOf } from '../terminal/flags/flags.js';
import { parseSeed } from '../terminal/input/seeds.js';
import { storedFlags } from '../terminal/flags/stored-flags.js';
import { positiveDuration, wholeNumber } from '../terminal/flags/values.js';
import { watchCrawl } from '../terminal/watch-crawl.js';

const { dir: DIR_FLAG, format } = CRAWL_FLAGS;

const FLAGS = {
  dir: DIR_FLAG,
  format,
  all: toggle('Take every page, due or not'),
  watch: toggle('Keep running, and sleep until the next page is due'),
  'min-interval': optional('Least time between visits to a page (default: 1h)', positiveDuration),
  'max-interval': optional('Most time between visits to a page (default: 90d)', positiveDuration),
  ...FETCH_FLAGS,
  'max-pages': optional('Fetch only the pages that buy the most freshness', wholeNumber(0)),
};

export const command: Command = {
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['', 'Fetch what is due, with the scope and politeness of the crawl'],
    ['--all --format jsonl', 'Everything, with what became of it'],
    ['--watch --min-interval 15m', 'Keep it fresh'],
  ],

  async run({ words, seeds, texts: typed }) {
    const { dir } = valuesOf({ dir: DIR_FLAG }, typed);
    const texts = { ...storedFlags(dir), ...typed };
    const flags = valuesOf({ ...CRAWL_FLAGS, ...FLAGS }, texts);
    const { all, watch, 'min-interval': minInterval, 'max-interval': maxInterval } = flags;
    const pipeline = crawlPipeline(flags);
    // The only way to give a seed's password again.
    const urls = (words.length > 0 ? words : seeds).map(parseSeed);
    const changes = new ChangeTally();

    const nextDue = (): string =>
      readFolder(dir, (db) => nextDueText(scheduleOf(db, Date.now()), Date.now()));
    const ending = await watchCrawl(
      {
        format: flags.format,
        printsFields: watch || flags.select.length > 0,
        summary: (tally, { interrupted }) =>
          tally.isEmpty
            ? [
                `${interrupted ? 'Interrupted' : flags['max-pages'] === 0 ? 'Nothing fetched' : 'Nothing is due'}. ${nextDue()}`,
              ]
            : [...tally.figures(dir), ...changes.summary(), nextDue()],
      },
      sqliteFrontier(dir),
      (controls) =>
        from(urls).pipe(
          recrawl(pipeline, {
            ...fetchOptions(flags),
            all,
            watch,
            minInterval,
            maxInterval,
            ...controls,
          }),
          tap((event) => changes.count(event)),
        ),
    );
    return ending === 'interrupted' ? INTERRUPTED : 0;
  },
};
