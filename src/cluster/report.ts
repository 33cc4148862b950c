import { countLines } from '../pipeline/report/status.js';
import type { Ending, Tally } from '../pipeline/report/tally.js';
import { byteSize, count, plural } from '../text/format/figures.js';
import { oneLine } from '../text/format/printable.js';
import { placeLabel, type ClusterPlace } from './database/crawls.js';
import type { Pulled } from './pull/copier.js';
import type { ClusterStatus, WorkerStatus } from './status.js';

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

export function pullSummary(pulled: Pulled, label: string, dir: string, stopped: boolean): string {
  const { urls, outcomes, saved, bytes } = pulled;
  const added = `${plural(urls, 'new URL')}, ${plural(outcomes, 'outcome')} and ${plural(saved, 'page')} (${byteSize(bytes)})`;
  const line =
    urls + outcomes > 0 || stopped
      ? `Pulled ${added} from ${label} into ${dir}`
      : `${dir} is up to date with ${label}`;
  return `${oneLine(line)}\n${stopped ? 'Interrupted: the same command carries on\n' : ''}`;
}

/** The last line of a worker that no trouble cut short. */
export function workerVerdict(
  tally: Tally,
  { queued, interrupted, isOutOfTime }: Ending,
  label: string,
): string {
  const pull = '"rxcrawl pull", with the same --cluster and --name, copies it into a folder';
  const left = `${plural(queued, 'URL')} still queued`;
  const rejoin = `${left}: other workers carry on, and the same command joins again`;
  if (interrupted) return `Interrupted. ${rejoin}`;
  if (queued > 0 && isOutOfTime) return `Done, up to --max-time. ${rejoin}`;
  if (queued > 0)
    return `Done, up to --max-pages. ${left}: run again with a higher --max-pages to carry on`;
  return `${tally.isEmpty ? `Done. Nothing is left to fetch in ${oneLine(label)}` : 'The crawl is done'}. ${pull}`;
}
