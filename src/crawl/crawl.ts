import type { OperatorFunction } from 'rxjs';
import { DEFAULTS } from '../defaults.js';
import type { CrawlEvent } from '../frontier/events.js';
import { runJob, type LinkedPage, type Pipeline } from '../pipeline/crawl.js';
import type { CrawlOptions } from '../pipeline/options.js';
import type { Seed } from '../pipeline/seed.js';
import { Planner } from '../recrawl/calendar/planner.js';
import { RecordKeeper } from '../scrape/record-keeper.js';

/**
 * Crawls breadth-first from the seeds, runs `pipeline` once for each URL, and emits one event for
 * each. It completes when the seeds have and the frontier has drained; unsubscribing aborts what is
 * in flight.
 *
 * ```text
 * seeds   (a|)          a links to b and c; c links back to a
 * a       --|
 * b         ----|
 * c         --|
 * events  --a-c-(b|)
 * ```
 *
 * @param pipeline What is done with one URL. By default, `fetchPage()` and then `extractLinks()`.
 */
export function crawl<Result = LinkedPage, Data = unknown>(
  pipeline?: Pipeline<Result, Data>,
  options?: CrawlOptions,
): OperatorFunction<Seed<Data>, CrawlEvent<Result, Data>>;
export function crawl(options: CrawlOptions): OperatorFunction<Seed, CrawlEvent<LinkedPage>>;
export function crawl(
  first?: Pipeline<unknown, unknown> | CrawlOptions,
  second: CrawlOptions = {},
): OperatorFunction<Seed, CrawlEvent> {
  const [pipeline, options] = typeof first === 'object' ? [undefined, first] : [first, second];
  // Each page gets the time at which `recrawl` is to visit it again.
  return runJob(pipeline, options, (rules) => ({
    strategy: {
      sharedFollowUp: (urls) => new Planner(urls, rules.scheduler, DEFAULTS),
      followUp: (urls) =>
        new RecordKeeper(urls, rules).around(new Planner(urls, rules.scheduler, DEFAULTS)),
    },
  }));
}
