import type { OperatorFunction } from 'rxjs';
import { DEFAULTS } from '../defaults.js';
import type { CrawlEvent } from '../frontier/events.js';
import { runJob, type LinkedPage, type Pipeline } from '../pipeline/crawl.js';
import type { CrawlOptions } from '../pipeline/options.js';
import type { Seed } from '../pipeline/seed.js';
import { Planner } from '../recrawl/calendar/planner.js';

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
  options: CrawlOptions = {},
): OperatorFunction<Seed<Data>, CrawlEvent<Result, Data>> {
  // Each page gets the time at which `recrawl` is to visit it again.
  return runJob(pipeline, options, ({ scheduler }) => ({
    strategy: { followUp: (urls) => new Planner(urls, scheduler, DEFAULTS) },
  }));
}
