import type { Change, CrawlEvent } from '../frontier/events.js';
import { commandOn } from '../pipeline/report/advice.js';
import { count, plural, timeSpan } from '../text/format/figures.js';
import { oneLine } from '../text/format/printable.js';
import type { Schedule } from './history.js';

const URLS_TO_LIST = 20;

/** What a recrawl found, for its summary. */
export class ChangeTally {
  private readonly counts: Record<Change, number> = { new: 0, changed: 0, unchanged: 0, gone: 0 };
  private readonly lines: string[] = [];

  count(event: CrawlEvent): void {
    if (event.type !== 'fetched' || !event.change) return;
    this.counts[event.change]++;
    if (event.change === 'unchanged' || this.lines.length >= URLS_TO_LIST) return;
    this.lines.push(`  ${event.change.padEnd(7)}  ${oneLine(event.url)}`);
  }

  summary(dir: string): string[] {
    const { counts, lines } = this;
    const more = counts.new + counts.changed + counts.gone - lines.length;
    return [
      Object.entries(counts)
        .map(([change, value]) => `${count(value)} ${change}`)
        .join(', '),
      ...lines.toSorted(),
      ...(more > 0 ? [`  and ${count(more)} more, which ${commandOn(dir, 'changes')} lists`] : []),
    ];
  }
}

export function nextDueText({ due, nextDueAt }: Schedule, now: number): string {
  if (nextDueAt === null) return 'No page has been fetched yet';
  if (due.now > 0) return `${plural(due.now, 'page')} due now`;
  return `The next page is due in ${timeSpan(Date.parse(nextDueAt) - now)}, at ${nextDueAt}`;
}

/** The line that `status` adds for a crawl with due times. */
export function dueText({ due, nextDueAt }: Schedule): string {
  if (!nextDueAt) return '';
  const spans = {
    now: 'now',
    hour: 'within an hour',
    day: 'within a day',
    week: 'within a week',
    later: 'later',
  };
  const counts = Object.entries(spans).flatMap(([name, words]) => {
    const pages = due[name as keyof typeof spans];
    return pages > 0 ? `${count(pages)} ${words}` : [];
  });
  return `Due for "rxcrawl recrawl": ${counts.join(', ')}${due.now > 0 ? '' : `; the next at ${nextDueAt}`}\n`;
}
