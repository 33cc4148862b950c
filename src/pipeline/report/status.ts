import type { CrawlStatus } from '../../store/status.js';
import { byteSize, count, plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { commandOn } from './advice.js';
import { breakdown, shortfall } from './reasons.js';

export function statusText(place: string, status: CrawlStatus): string {
  const advice = status.queued > 0 ? `${commandOn(place, 'crawl')} carries on` : '';
  return `${countLines(place, status, advice, commandOn(place, 'crawl --retry-failed')).join('\n')}\n`;
}

/** @param advice Goes beside the number of queued URLs. */
export function countLines(
  place: string,
  status: CrawlStatus,
  advice: string,
  retry: string,
): string[] {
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
    ...shortfall(status, retry),
  ];
}
