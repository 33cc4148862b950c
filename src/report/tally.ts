import type { CrawlEvent } from '../frontier/events.js';
import { byteSize, count, plural, timeSpan } from './figures.js';
import { breakdown, shortfall } from './reasons.js';
import { oneLine } from './terminal.js';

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

  summary(dir: string, queued: number, interrupted: boolean): string {
    const { fetched } = this.totals;
    const time = timeSpan(performance.now() - this.start);
    const statuses = fetched > 0 ? ` (${breakdown(this.statuses)})` : '';
    const lines = [
      `Fetched ${plural(fetched, 'page')}${statuses}, ${byteSize(this.bytes)}, in ${time}, into ${oneLine(dir)}`,
      ...shortfall(this.failures, this.skips),
    ];
    if (queued > 0) {
      const advice = interrupted
        ? 'the same command carries on'
        : 'run again, or raise --max-pages, to carry on';
      lines.push(
        `${interrupted ? 'Interrupted. ' : ''}${plural(queued, 'URL')} still queued: ${advice}`,
      );
    }
    return `${lines.join('\n')}\n`;
  }
}
