import { LRUCache } from 'lru-cache';
import { remedyOf, type Remedy } from '../../errors.js';
import type { CrawlEvent, Failed, Failure } from '../../frontier/events.js';
import { ParkedShapes } from '../../store/parked.js';
import { byteSize, count, plural, timeSpan } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { isErrorStatus, isPageStatus } from '../../web/http/http.js';
import { breakdown, shortfall, total } from './advice.js';

const REMEMBERED = 1000;
const NO_BROWSER = new Set<Remedy | undefined>(['shellSandbox', 'noRender', 'keepRendering']);

/** One run's figures, for the progress line, the summary and the verdict. */
export class Tally {
  readonly statuses: Record<string, number> = {};
  readonly failures: Record<string, number> = {};
  /** URLs that were left unasked since their host stayed away, and the last such host's failure. */
  unasked = 0;
  outage: Failure | undefined;
  firstFailure: Failure | undefined;
  firstLoginFailure: Failed | undefined;
  /** A seed, or a page with a rendered copy, that is a shell and had no browser. */
  firstUnrendered: Failed | undefined;
  /** The first that is the pipeline's own doing. */
  firstOwnFailure: Failed | undefined;
  /** How many of the last answers were 403. */
  refusalsInARow = 0;
  /** A page was fetched that a link led to. */
  hasGoneOn = false;
  readonly skips: Record<string, number> = {};
  private readonly parked = new ParkedShapes();
  private readonly start = performance.now();
  private readonly totals = { fetched: 0, failed: 0, skipped: 0 };
  private bytes = 0;
  /** The latest URLs that ended badly, and how many redirects have led to each of the latest targets. */
  private readonly deadEnds = new LRUCache<string, true>({ max: REMEMBERED });
  private readonly redirects = new LRUCache<string, number>({ max: REMEMBERED });

  count(event: CrawlEvent): void {
    this.totals[event.type]++;
    const [counts, name] =
      event.type === 'fetched'
        ? [this.statuses, event.status]
        : event.type === 'failed'
          ? [this.failures, event.error.kind]
          : [this.skips, event.reason];
    counts[name] = (counts[name] ?? 0) + 1;
    if (name === 'barren') this.parked.add(event.url);
    if (event.type === 'fetched') {
      this.hasGoneOn ||= event.depth > 0;
      const { location } = event;
      if (location) this.redirects.set(location, (this.redirects.get(location) ?? 0) + 1);
      if (isErrorStatus(event.status)) this.deadEnds.set(event.url, true);
      this.bytes += event.bytes;
      this.refusalsInARow = event.status === 403 ? this.refusalsInARow + 1 : 0;
    }
    if (event.type === 'failed') this.countFailure(event);
  }

  private countFailure(event: Failed): void {
    const { error } = event;
    this.deadEnds.set(event.url, true);
    this.firstFailure ??= error;
    if (error.kind === 'login') this.firstLoginFailure ??= event;
    if (NO_BROWSER.has(remedyOf(error))) this.firstUnrendered ??= event;
    if (['pipeline', 'invalid-record'].includes(error.kind)) this.firstOwnFailure ??= event;
    if (!error.outage) return;
    this.unasked++;
    this.outage = error;
  }

  progress(queued: number): string {
    const { fetched, failed } = this.totals;
    const rate = (1000 * fetched) / (performance.now() - this.start);
    const pace = `${rate.toFixed(rate < 10 ? 1 : 0)} pages/s`;
    return `${count(fetched)} done · ${count(queued)} queued · ${count(failed)} failed · ${pace}`;
  }

  /** The URLs that share their bad end with another, as when all redirect to one error page. */
  get sharedDeadEnds(): number {
    return [...this.deadEnds.keys()].reduce(
      (sum, url) => sum + (this.redirects.get(url) ?? 1) - 1,
      0,
    );
  }

  /** How many events there have been. */
  get total(): number {
    return total(this.totals);
  }

  get isEmpty(): boolean {
    return this.total === 0;
  }

  /** A 304 counts, as it stands for the saved page. */
  get hasPages(): boolean {
    return Object.keys(this.statuses).some((code) => isPageStatus(Number(code)) || code === '304');
  }

  /** @param retry The flag or the command that tries failures again. */
  figures(dir: string, retry = '--retry-failed'): string[] {
    const { statuses, failures, skips } = this;
    const { fetched } = this.totals;
    const time = timeSpan(performance.now() - this.start);
    const byStatus = fetched > 0 ? ` (${breakdown(statuses)})` : '';
    return [
      `Fetched ${plural(fetched, 'page')}${byStatus}, ${byteSize(this.bytes)}, in ${time}, into ${oneLine(dir)}`,
      ...shortfall({ statuses, failures, skips, parked: this.parked.list() }, retry),
    ];
  }
}
