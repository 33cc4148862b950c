import type { OperatorFunction } from 'rxjs';
import { DEFAULTS } from '../defaults.js';
import { UsageError } from '../errors.js';
import type { CrawlEvent } from '../frontier/events.js';
import { runJob, type LinkedPage, type Pipeline } from '../pipeline/crawl.js';
import type { CrawlOptions } from '../pipeline/options.js';
import type { Seed } from '../pipeline/seed.js';
import type { TextOptions } from '../text/main-text/selectors.js';
import { recrawlJob } from './job.js';

export interface RecrawlOptions extends CrawlOptions {
  /** Take every URL, due or not. */
  readonly all?: boolean;
  /** Never complete: sleep until the next URL is due. */
  readonly watch?: boolean;
  /** The least time between two visits to a URL. Default one hour. */
  readonly minInterval?: number;
  /** The most. Default 90 days. */
  readonly maxInterval?: number;
  /** Text that never counts as a change, such as a clock or a counter. */
  readonly ignoreText?: readonly RegExp[];
}

/**
 * `crawl`, with the URLs that its `frontier` has settled queued again as they fall due. Requests
 * are conditional, and each `fetched` event says what became of the page in its `change`. A page
 * that changes is visited sooner the next time, and one that does not, later. `maxPages` is for this
 * run, and goes to the pages whose fetch buys the most freshness.
 *
 * ```text
 * news    n-c-c-c-c-c-c-c-c
 * post    n--u-----u-------
 * ```
 */
export function recrawl<Result = LinkedPage, Data = unknown>(
  pipeline?: Pipeline<Result, Data>,
  options?: RecrawlOptions,
): OperatorFunction<Seed<Data>, CrawlEvent<Result, Data>>;
export function recrawl(options: RecrawlOptions): OperatorFunction<Seed, CrawlEvent<LinkedPage>>;
export function recrawl(
  first?: Pipeline<unknown, unknown> | RecrawlOptions,
  second: RecrawlOptions = {},
): OperatorFunction<Seed, CrawlEvent> {
  const [pipeline, options] = typeof first === 'object' ? [undefined, first] : [first, second];
  const { all = false, watch = false, minInterval: least, maxInterval: most, ...rest } = options;
  // A bound that is given moves the other's default out of its way.
  const minInterval = least ?? Math.min(DEFAULTS.minInterval, most ?? Infinity);
  const maxInterval = most ?? Math.max(DEFAULTS.maxInterval, minInterval);
  if (!(minInterval > 0 && minInterval <= maxInterval && maxInterval < Infinity)) {
    throw new UsageError('the minimum interval must be over 0, and no longer than the maximum');
  }
  const ignored = (options.ignoreText ?? []).map(
    ({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, '')}g`),
  );
  // The command line adds what its folder remembers.
  const { selectors = {} } = options as { readonly selectors?: TextOptions };
  const revisit = { all, watch, minInterval, maxInterval };
  return runJob(pipeline, rest, (rules, settings, pdfs, copies) =>
    recrawlJob(revisit, rules, settings, { selectors, pdfs, ignored }, copies),
  );
}
