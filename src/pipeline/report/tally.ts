import type { CrawlEvent, Failed, Failure } from '../../frontier/events.js';
import { byteSize, count, plural, timeSpan } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { isPageStatus } from '../../web/http/http.js';
import { commandOn } from './advice.js';
import { breakdown, shortfall } from './reasons.js';

export interface Ending {
  readonly queued: number;
  readonly interrupted: boolean;
  /** `--max-time` has passed. */
  readonly isOutOfTime: boolean;
}

/** A few answers of 403 are usual. A run that ends in this many in a row has more likely been banned. */
const REFUSALS_OF_A_BAN = 50;

/** One run's figures, for the progress line and the summary. */
export class Tally {
  private readonly start = performance.now();
  private readonly statuses: Record<string, number> = {};
  private readonly failures: Record<string, number> = {};
  private readonly skips: Record<string, number> = {};
  private readonly totals = { fetched: 0, failed: 0, skipped: 0 };
  private bytes = 0;
  /** URLs that were left unasked since their host stayed away, and the last such host's failure. */
  private unasked = 0;
  private outage: Failure | undefined;
  private firstLoginFailure: Failed | undefined;
  private refusalsInARow = 0;

  count(event: CrawlEvent): void {
    this.totals[event.type]++;
    const [counts, name] =
      event.type === 'fetched'
        ? [this.statuses, event.status]
        : event.type === 'failed'
          ? [this.failures, event.error.kind]
          : [this.skips, event.reason];
    counts[name] = (counts[name] ?? 0) + 1;
    if (event.type === 'fetched') {
      this.bytes += event.bytes;
      this.refusalsInARow = event.status === 403 ? this.refusalsInARow + 1 : 0;
    }
    if (event.type === 'failed' && event.error.kind === 'login') this.firstLoginFailure ??= event;
    if (event.type !== 'failed' || !event.error.outage) return;
    this.unasked++;
    this.outage = event.error;
  }

  progress(queued: number): string {
    const { fetched, failed } = this.totals;
    const rate = (1000 * fetched) / (performance.now() - this.start);
    const pace = `${rate.toFixed(rate < 10 ? 1 : 0)} pages/s`;
    return `${count(fetched)} done · ${count(queued)} queued · ${count(failed)} failed · ${pace}`;
  }

  get isEmpty(): boolean {
    return Object.values(this.totals).every((total) => total === 0);
  }

  get hasPages(): boolean {
    return Object.keys(this.statuses).some((status) => isPageStatus(Number(status)));
  }

  /** The last line of a run that trouble cut short; undefined if none did. */
  get cutShort(): string | undefined {
    if (this.firstLoginFailure) {
      const { url, error } = this.firstLoginFailure;
      return oneLine(
        `Not done: ${plural(this.failures.login ?? 0, 'URL')} wanted a login, such as ${url} (${error.message}). The same command asks for them again: give it fresh credentials, or --exclude what they do not open`,
      );
    }
    if (this.refusalsInARow >= REFUSALS_OF_A_BAN) {
      return `Not done: the last ${count(this.refusalsInARow)} answers were all 403, so the site may have banned the crawler. Later, run it with --retry-failed and a longer --delay`;
    }
    if (!this.outage) return undefined;
    const cause = oneLine(this.outage.message).replace(/[.?]?$/, '');
    return `Not done: ${plural(this.unasked, 'URL')} left unasked (${cause}). The same command carries on`;
  }

  /** @param retry The flag or the command that tries failures again. */
  figures(dir: string, retry = '--retry-failed'): string[] {
    const { fetched } = this.totals;
    const time = timeSpan(performance.now() - this.start);
    const statuses = fetched > 0 ? ` (${breakdown(this.statuses)})` : '';
    return [
      `Fetched ${plural(fetched, 'page')}${statuses}, ${byteSize(this.bytes)}, in ${time}, into ${oneLine(dir)}`,
      ...shortfall(this.failures, this.skips, retry),
    ];
  }
}

/** The last line of a crawl that ended while its seeds were being queued. */
export const seedingVerdict = ({ interrupted }: Ending): string =>
  interrupted
    ? 'Interrupted before all the seeds were queued. To carry on, give the same seeds again'
    : 'Stopped before all the seeds were queued. To carry on, give the same seeds again, with more time';

/** The last line of a crawl that no trouble cut short. */
export function crawlVerdict(
  tally: Tally,
  { queued, interrupted, isOutOfTime }: Ending,
  dir: string,
): string {
  const left = `${plural(queued, 'URL')} still queued`;
  if (interrupted) return `Interrupted. ${left}: the same command carries on`;
  if (queued > 0 && isOutOfTime)
    return `Done, up to --max-time. ${left}: the same command carries on`;
  if (queued > 0)
    return `Done, up to --max-pages. ${left}: run again with a higher --max-pages, or none, to carry on`;
  if (!tally.isEmpty) return 'Done';
  const advice = `${commandOn(dir, 'recrawl')} refreshes a crawl, and --retry-failed repairs one`;
  return `Done. Nothing is left to fetch in ${oneLine(dir)}. ${advice}`;
}
