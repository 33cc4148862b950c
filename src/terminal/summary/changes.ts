import type { Change, CrawlEvent } from '../../frontier/events.js';
import { count } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { isSitemapUrl } from '../../web/sitemap/sitemap.js';
import { breakdown, commandOn, total } from './advice.js';

const URLS_TO_LIST = 20;

const countsText = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([change, value]) => `${count(value)} ${change}`)
    .join(', ');

/** What a recrawl found, for its summary. */
export class ChangeTally {
  private readonly counts: Record<Change, number> = { new: 0, changed: 0, unchanged: 0, gone: 0 };
  private readonly records = { new: 0, changed: 0, gone: 0 };
  private readonly lines: string[] = [];

  /** What became of the first seed that was refused. */
  refusal: string | undefined;

  count(event: CrawlEvent): void {
    this.refusal ??= seedRefusal(event);
    if (event.type !== 'fetched') return;
    for (const { change } of event.recordChanges ?? []) this.records[change]++;
    if (!event.change) return;
    this.counts[event.change]++;
    if (event.change === 'unchanged' || this.lines.length >= URLS_TO_LIST) return;
    this.lines.push(`  ${event.change.padEnd(7)}  ${oneLine(event.url)}`);
  }

  summary(dir: string): string[] {
    const { counts, records, lines } = this;
    const more = counts.new + counts.changed + counts.gone - lines.length;
    return [
      countsText(counts),
      ...lines.toSorted(),
      ...(more > 0
        ? [`  and ${count(more)} more, which ${commandOn(dir, 'changes --all-pages')} lists`]
        : []),
      ...(total(records) > 0
        ? [`Records: ${countsText(records)}, which ${commandOn(dir, 'changes --records')} lists`]
        : []),
    ];
  }
}

/** The line that `status` adds for URLs whose last visit failed. */
export function failingText(
  failing: Readonly<Record<string, number>>,
  dir: string,
  flags: string,
): string {
  if (total(failing) === 0) return '';
  return `Failing ${count(total(failing))} (${breakdown(failing)}): the last visit failed, and the earlier copy is kept; ${commandOn(dir, `recrawl --all${flags}`)} tries again\n`;
}

function seedRefusal(event: CrawlEvent): string | undefined {
  if (event.depth > 0 || isSitemapUrl(event.url)) return undefined;
  if (event.type === 'failed') return `${event.url} failed: ${event.error.message}`;
  const isRefused = event.type === 'fetched' && event.status >= 400 && !event.change;
  return isRefused ? `${event.url} answered ${event.status}` : undefined;
}
