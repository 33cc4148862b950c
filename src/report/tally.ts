import type { CrawlEvent } from '../frontier/events.js';
import { byteSize, count, plural, timeSpan } from './figures.js';
import { breakdown, shortfall } from './reasons.js';
import { oneLine } from './terminal.js';

export interface Ending {
  readonly dir: string;
  readonly queued: number;
  readonly interrupted: boolean;
  readonly maxPages: number | undefined;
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

  summary(ending: Ending): string {
    const { fetched, failed, skipped } = this.totals;
    const dir = oneLine(ending.dir);
    if (fetched + failed + skipped + ending.queued === 0) {
      return `Nothing is left to fetch in ${dir}. --retry-failed repairs a crawl; another --dir starts afresh\n`;
    }
    const time = timeSpan(performance.now() - this.start);
    const statuses = fetched > 0 ? ` (${breakdown(this.statuses)})` : '';
    const lines = [
      `Fetched ${plural(fetched, 'page')}${statuses}, ${byteSize(this.bytes)}, in ${time}, into ${dir}`,
      ...shortfall(this.failures, this.skips),
    ];
    if (ending.queued > 0) lines.push(howToCarryOn(ending));
    return `${lines.join('\n')}\n`;
  }
}

function howToCarryOn({ queued, interrupted, maxPages }: Ending): string {
  const left = `${plural(queued, 'URL')} still queued`;
  if (interrupted) return `Interrupted. ${left}: the same command carries on`;
  if (maxPages === undefined) return `${left}: the same command carries on`;
  return `${left}: run again with a higher --max-pages, or none, to carry on`;
}
