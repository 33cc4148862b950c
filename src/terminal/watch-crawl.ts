import { setFlagsFromString } from 'node:v8';
import { merge, type Observable } from 'rxjs';
import type { CrawlEvent } from '../frontier/events.js';
import type { Frontier } from '../frontier/frontier.js';
import type { CrawlOptions } from '../pipeline/options.js';
import { Tally, type Ending } from '../pipeline/report/tally.js';
import { cutEnd, oneLine } from '../text/format/printable.js';
import { FAILED, INTERRUPTED } from './command.js';
import { interrupt } from './interrupt.js';
import { jsonLine, liveRow, textLine, type Extras } from './output/event-line.js';
import { growthWarnings } from './output/growth-warnings.js';
import { liveList } from './output/live.js';
import { paintFor } from './output/messages.js';
import { watched } from './queue-watch.js';
import { LineWriter, mayReachScreen } from './output/stdout.js';

export interface CrawlView {
  /** The summary but for its last line. */
  readonly figures: (tally: Tally) => string[];
  /** Throws if the job has failed in a way that the events do not show. */
  readonly judge?: (tally: Tally) => Promise<void>;
  /** The summary's last line, unless trouble cut the job short. */
  readonly verdict: (tally: Tally, ending: Ending) => string;
  readonly maxTime: number | undefined;
  readonly format: 'text' | 'jsonl';
  /** The lines hold more than the live list shows, so a terminal gets them too. */
  readonly printsFields: boolean;
}

export type Controls = Required<Pick<CrawlOptions, 'frontier' | 'paused' | 'until'>>;

/** Runs a crawl for the command line: a line a URL, a live list, Ctrl-C, and the summary. Resolves to the exit code. */
export async function watchCrawl(
  view: CrawlView,
  place: Frontier,
  start: (controls: Controls) => Observable<CrawlEvent<Extras>>,
): Promise<number> {
  // With memory to spare, V8 lets the heap grow to four times what is alive before it collects.
  setFlagsFromString('--heap-growing-percent=70');
  const { frontier, queued } = watched(place);
  const tally = new Tally();
  const output = new LineWriter();
  const stop = interrupt();
  const deadline = Date.now() + (view.maxTime ?? Infinity);

  const isLiveOnly =
    process.stdout.isTTY && process.stderr.isTTY && view.format === 'text' && !view.printsFields;
  const live =
    isLiveOnly || !mayReachScreen() ? await liveList(() => tally.progress(queued())) : undefined;
  const watchGrowth = growthWarnings(live);
  const lineOf = view.format === 'jsonl' ? jsonLine : textLine;

  try {
    await start({
      frontier,
      paused: output.congested,
      until: merge(stop.signal, output.closed),
    }).forEach((event) => {
      tally.count(event);
      watchGrowth(event);
      if (!isLiveOnly || !live) output.write(lineOf(event));
      if (event.type === 'skipped') return;
      const row = (width: number): string => liveRow(event, width, paintFor(process.stderr));
      if (event.type === 'failed' && isLiveOnly)
        live?.keep(
          (width) => `${row(width)}\n${cutEnd(`      ${oneLine(event.error.message)}`, width)}`,
        );
      else live?.show(row);
    });
  } finally {
    live?.close();
  }
  await output.end();
  const ending = {
    queued: queued(),
    interrupted: stop.happened,
    isOutOfTime: Date.now() >= deadline,
  };
  const say = (line: string): unknown => output.isClosed || process.stderr.write(`${line}\n`);
  if (!tally.isEmpty || ending.queued > 0) view.figures(tally).forEach(say);
  const cutShort = stop.happened ? undefined : tally.cutShort;
  if (!stop.happened && !cutShort) await view.judge?.(tally);
  say(cutShort ?? view.verdict(tally, ending));
  return stop.happened ? INTERRUPTED : cutShort ? FAILED : 0;
}
