import { merge, type Observable } from 'rxjs';
import type { CrawlEvent } from '../frontier/events.js';
import type { Frontier, OpenFrontier } from '../frontier/frontier.js';
import type { CrawlOptions } from '../pipeline/options.js';
import { jsonLine, textLine, type Extras } from '../report/event-line.js';
import { liveList } from '../report/live.js';
import { Output } from '../report/output.js';
import { Tally } from '../report/tally.js';
import { interrupt } from './interrupt.js';

interface View {
  readonly dir: string;
  readonly format: 'text' | 'jsonl';
  /** The lines hold more than the live list shows, so a terminal gets them too. */
  readonly printsFields: boolean;
}

export type Controls = Required<Pick<CrawlOptions, 'frontier' | 'paused' | 'until'>>;

/** Runs a crawl for the command line: a line a URL, a live list, Ctrl-C, and the summary. */
export async function watchCrawl(
  view: View,
  frontier: Frontier,
  start: (controls: Controls) => Observable<CrawlEvent<Extras>>,
): Promise<'done' | 'interrupted'> {
  let opened: OpenFrontier | undefined;
  const queued = (): number => opened?.queued ?? 0;
  const tally = new Tally();
  const output = new Output();
  const stop = interrupt();

  const isLiveOnly =
    process.stdout.isTTY && process.stderr.isTTY && view.format === 'text' && !view.printsFields;
  const live =
    isLiveOnly || !process.stdout.isTTY
      ? await liveList(() => tally.progress(queued()))
      : undefined;
  const lineOf = view.format === 'jsonl' ? jsonLine : textLine;

  try {
    await start({
      frontier: { ...frontier, open: (rules) => (opened = frontier.open(rules)) },
      paused: output.congested,
      until: merge(stop.signal, output.closed),
    }).forEach((event) => {
      tally.count(event);
      if (!isLiveOnly || !live) output.write(lineOf(event));
      if (event.type === 'skipped') return;
      if (event.type === 'failed' && isLiveOnly) live?.keep(textLine(event));
      else live?.show(() => textLine(event, true));
    });
  } finally {
    live?.close();
  }
  await output.end();
  if (!output.isClosed) process.stderr.write(tally.summary(view.dir, queued(), stop.happened));
  return stop.happened ? 'interrupted' : 'done';
}
