import type { CrawlEvent } from '../../frontier/events.js';
import { byteSize, count, plural, timeSpan } from '../../text/format/figures.js';
import { breakdown, shortfall } from './reasons.js';
import { oneLine } from '../../text/format/printable.js';

export interface Ending {
  readonly queued: number;
  readonly interrupted: boolean;
}

/** One run's figures, for the progress line and the summary. */
export class Tally {
  private readonly start = performance.now();
  private readonly statuses: Record<string, number> = {};
  private readonly failures: Record<string, number> = {};
  private readonly skips: Record<string, number> = {};
  private readonly totals = { fetched: 0, failed: 0, skipped: 0 };
  private bytes = 0;

  count(event: CrawlEvent): void {
    this.totals[event.type]++;
    const [counts, name] =
      event.type === 'fetched'
        ? [this.statuses, event.status]
        : event.type === 'failed'
          ? [this.failures, event.error.kind]
          : [this.skips, event.reason];
    counts[name] = (counts[name] ?? 0) + 1;
    if (event.type === 'fetched') this.bytes += event.bytes;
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

  figures(dir: string): string[] {
    const { fetched } = this.totals;
    const time = timeSpan(performance.now() - this.start);
    const statuses = fetched > 0 ? ` (${breakdown(this.statuses)})` : '';
    return [
      `Fetched ${plural(fetched, 'page')}${statuses}, ${byteSize(this.bytes)}, in ${time}, into ${oneLine(dir)}`,
      ...shortfall(this.failures, this.skips),
    ];
  }
}

type CrawlEnding = Ending & { readonly dir: string; readonly maxPages: number | undefined };

export function crawlSummary(tally: Tally, ending: CrawlEnding): string[] {
  if (ending.queued > 0) return [...tally.figures(ending.dir), howToCarryOn(ending)];
  if (!tally.isEmpty) return tally.figures(ending.dir);
  const advice = '"rxcrawl recrawl" refreshes a crawl, and --retry-failed repairs one';
  return [`Nothing is left to fetch in ${oneLine(ending.dir)}. ${advice}`];
}

function howToCarryOn({ queued, interrupted, maxPages }: CrawlEnding): string {
  const left = `${plural(queued, 'URL')} still queued`;
  if (interrupted) return `Interrupted. ${left}: the same command carries on`;
  if (maxPages === undefined) return `${left}: the same command carries on`;
  return `${left}: run again with a higher --max-pages, or none, to carry on`;
}
