import { placeLabel, type ClusterPlace } from '../../cluster/database/crawls.js';
import type { Pulled } from '../../cluster/pull/copier.js';
import type { ClusterStatus, WorkerStatus } from '../../cluster/status.js';
import type { CrawlStatus } from '../../store/status.js';
import { byteSize, count, plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { breakdown, commandOn, shortfall, total } from './advice.js';

type FolderStatus = CrawlStatus & {
  /** The URLs whose last visit failed, by how it did. */
  readonly failing: Readonly<Record<string, number>>;
  readonly hasOwnPipeline: boolean;
};

export function statusText(dir: string, status: FolderStatus): string {
  const { queued, failing, hasOwnPipeline } = status;
  const command = (words: string): string =>
    commandOn(dir, hasOwnPipeline ? `${words} --pipeline FILE` : words);
  const advice = queued > 0 ? `${command('crawl')} carries on` : '';
  const lines = countLines(dir, status, advice, command('crawl --retry-failed'));
  if (hasOwnPipeline)
    lines.push('A pipeline of your own made this crawl, so only that should fetch into it');
  if (total(failing) > 0)
    lines.push(
      `Failing ${count(total(failing))} (${breakdown(failing)}): the last visit failed, and the earlier copy is kept; ${command('recrawl --all')} tries again`,
    );
  return `${lines.join('\n')}\n`;
}

/** @param advice Goes beside the number of queued URLs. */
function countLines(place: string, status: CrawlStatus, advice: string, retry: string): string[] {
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

export function clusterStatusText(place: ClusterPlace, status: ClusterStatus): string {
  const { fetched, failed, queued, hosts, workers } = status;
  const working = workers.filter(({ state }) => state === 'working').length;
  const share = Math.floor((100 * (fetched + failed)) / (fetched + failed + queued));
  const progress = `${share}% of the known pages, with ${count(hosts.open)} of ${plural(hosts.known, 'host')} to go`;
  const idle = queued > 0 && working === 0 ? '"rxcrawl crawl --cluster URL" carries on' : '';
  const pace = `${plural(working, 'worker')} at work, ${plural(status.lastMinute, 'page')} in the last minute`;
  return [
    ...countLines(
      placeLabel(place).replace(/^t/, 'T'),
      status,
      idle,
      'a worker with --retry-failed',
    ),
    `${queued > 0 ? progress : 'Nothing is left to fetch'}; ${pace}`,
    ...workerLines(workers),
    '',
  ].join('\n');
}

function workerLines(workers: readonly WorkerStatus[]): string[] {
  const width = (cell: (worker: WorkerStatus) => string): number =>
    Math.max(...workers.map((worker) => cell(worker).length));
  const [names, figures] = [width(({ name }) => oneLine(name)), width(({ pages }) => count(pages))];
  return workers.map(({ name, state, pages, hosts, seenAt }) => {
    const note = state === 'working' ? `on ${plural(hosts, 'host')}` : `last seen ${seenAt}`;
    const done = plural(pages, 'page').padStart(figures + ' pages'.length);
    return `  ${oneLine(name).padEnd(names)}  ${state.padEnd(7)}  ${done}  ${note}`;
  });
}

export function pullSummary(
  pulled: Pulled,
  label: string,
  dir: string,
  stopped: boolean,
): string[] {
  const { urls, outcomes, saved, bytes } = pulled;
  const added = `${plural(urls, 'new URL')}, ${plural(outcomes, 'outcome')} and ${plural(saved, 'page')} (${byteSize(bytes)})`;
  const line =
    urls + outcomes > 0 || stopped
      ? `Pulled ${added} from ${label} into ${dir}`
      : `${dir} is up to date with ${label}`;
  return [oneLine(line), ...(stopped ? ['Interrupted: the same command carries on'] : [])];
}
