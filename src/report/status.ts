import type { CrawlStatus } from '../store/status.js';
import { byteSize, count, plural } from './figures.js';
import { breakdown, shortfall } from './reasons.js';
import { oneLine } from './terminal.js';

export function statusText(place: string, status: CrawlStatus): string {
  const { fetched, failed, skipped, queued, saved, bytes, lastFetchAt } = status;
  const width = count(Math.max(fetched, failed, skipped, queued)).length;
  const row = (name: string, value: number, note = ''): string =>
    `  ${name.padEnd(8)} ${count(value).padStart(width)}  ${note}`.trimEnd();
  const lines = [
    `${oneLine(place)}: ${plural(saved, 'page')} saved, ${byteSize(bytes)}${lastFetchAt ? `, last fetch ${lastFetchAt}` : ''}`,
    row('fetched', fetched, breakdown(status.statuses)),
    row('failed', failed),
    row('skipped', skipped),
    row('queued', queued, queued > 0 ? `"rxcrawl crawl --dir ${oneLine(place)}" carries on` : ''),
    ...shortfall(status.failures, status.skips),
  ];
  return `${lines.join('\n')}\n`;
}
