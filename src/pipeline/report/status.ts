import type { Schedule } from '../../recrawl/history.js';
import type { CrawlStatus } from '../../store/status.js';
import { byteSize, count, plural } from '../../text/format/figures.js';
import { breakdown, shortfall } from './reasons.js';
import { oneLine } from '../../text/format/printable.js';

export function statusText(place: string, status: CrawlStatus & Partial<Schedule>): string {
  const advice = status.queued > 0 ? `"rxcrawl crawl --dir ${oneLine(place)}" carries on` : '';
  const lines = [
    ...countLines(place, status, advice),
    ...(status.due && status.nextDueAt ? dueLines(status.due, status.nextDueAt) : []),
  ];
  return `${lines.join('\n')}\n`;
}

/** @param advice Goes beside the number of queued URLs. */
export function countLines(place: string, status: CrawlStatus, advice: string): string[] {
  const { fetched, failed, skipped, queued, saved, bytes, lastFetchAt } = status;
  const width = count(Math.max(fetched, failed, skipped, queued)).length;
  const row = (name: string, value: number, note = ''): string =>
    `  ${name.padEnd(8)} ${count(value).padStart(width)}  ${note}`.trimEnd();
  return [
    `${oneLine(place)}: ${plural(saved, 'page')} saved, ${byteSize(bytes)}${lastFetchAt ? `, last fetch ${lastFetchAt}` : ''}`,
    row('fetched', fetched, breakdown(status.statuses)),
    row('failed', failed),
    row('skipped', skipped),
    row('queued', queued, advice),
    ...shortfall(status.failures, status.skips),
  ];
}

function dueLines(due: Schedule['due'], nextDueAt: string): string[] {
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
  return [
    `Due for "rxcrawl recrawl": ${counts.join(', ')}${due.now > 0 ? '' : `; the next at ${nextDueAt}`}`,
  ];
}
