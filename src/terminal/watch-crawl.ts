import { setFlagsFromString } from 'node:v8';
import { merge, type Observable } from 'rxjs';
import type { CrawlEvent } from '../frontier/events.js';
import type { Frontier } from '../frontier/frontier.js';
import type { CrawlOptions } from '../pipeline/options.js';
import { Tally, type Ending } from '../pipeline/report/tally.js';
import { cutEnd, oneLine } from '../text/format/printable.js';
import { interrupt } from './interrupt.js';
import { jsonLine, liveRow, textLine, type Extras } from './output/event-line.js';
import { liveList } from './output/live.js';
import { paintFor } from './output/messages.js';
import { mayReachScreen, LineWriter } from './output/stdout.js';
import { watched } from './queue-watch.js';

interface View {
  readonly summary: (tally: Tally, ending: Ending) => string[];
  readonly format: 'text' | 'jsonl';
  /** The lines hold more than the live list shows, so a terminal gets them too. */
  readonly printsFields: boolean;
}

export type Controls = Required<Pick<CrawlOptions, 'frontier' | 'paused' | 'until'>>;

/** Runs a crawl for the command line: a line a URL, a live list, Ctrl-C, and the summary. */
export async function watchCrawl(
  view: View,
  place: Frontier,
  start: (controls: Controls) => Observable<CrawlEvent<Extras>>,
): Promise<'done' | 'interrupted'> {
  // With memory to spare, V8 lets the heap grow to four times what is alive before it collects.
  setFlagsFromString('--heap-growing-percent=70');
  const { frontier, queued } = watched(place);
  const tally = new Tally();
  const output = new LineWriter();
  const stop = interrupt();

  const isLiveOnly =
    process.stdout.isTTY && process.stderr.isTTY && view.format === 'text' && !view.printsFields;
  const live =
    isLiveOnly || !mayReachScreen() ? await liveList(() => tally.progress(queued())) : undefined;
  const lineOf = view.format === 'jsonl' ? jsonLine : textLine;

  try {
    await start({
      frontier,
      paused: output.congested,
      until: merge(stop.signal, output.closed),
    }).forEach((event) => {
      tally.count(event);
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
  const summary = view.summary(tally, { queued: queued(), interrupted: stop.happened });
  if (!output.isClosed) process.stderr.write(`${summary.join('\n')}\n`);
  return stop.happened ? 'interrupted' : 'done';
}
