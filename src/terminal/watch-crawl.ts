import { setFlagsFromString } from 'node:v8';
import { merge, type Observable } from 'rxjs';
import type { CrawlEvent } from '../frontier/events.js';
import type { CrawlOptions } from '../pipeline/options.js';
import { cutEnd, oneLine } from '../text/format/printable.js';
import type { CommandPipeline } from './crawl-pipeline.js';
import { interrupt } from './interrupt.js';
import type { EarlierRows } from './output/earlier-rows.js';
import { liveRow, type Extras } from './output/event-line.js';
import { eventPrinter, type EventFormat } from './output/event-printer.js';
import { growthWarnings } from './output/growth-warnings.js';
import { liveList } from './output/live.js';
import { paintFor, warn } from './output/messages.js';
import { LineWriter, mayReachScreen } from './output/stdout.js';
import type { Ending, RunFacts } from './summary/facts.js';
import { Tally } from './summary/tally.js';
import { verdictOn, type Verdict } from './summary/verdict.js';
import { explain } from './hints.js';

export interface CrawlView {
  /** The lines of the summary that come before the verdict. */
  readonly figures: (tally: Tally) => string[];
  /** What the command knows of the run besides its events. */
  readonly facts: (ending: Ending) => Promise<Omit<RunFacts, keyof Ending>>;
  readonly maxTime: number | undefined;
  readonly format: EventFormat;
  readonly pipeline: CommandPipeline;
  /** Printed with the run's own rows. */
  readonly earlier?: EarlierRows;
  /** Whether a terminal gets a line for every URL. Otherwise it shows only the live list of the latest. */
  readonly printsAll?: boolean;
}

export type Controls = Required<Pick<CrawlOptions, 'paused' | 'until' | 'progress'>>;

/** Runs a crawl for the command line: a line a URL, a live list, Ctrl-C, and the summary. */
export async function watchCrawl(
  view: CrawlView,
  start: (controls: Controls) => Observable<CrawlEvent<Extras>>,
): Promise<Verdict> {
  // With memory to spare, V8 lets the heap grow to four times what is alive before it collects.
  setFlagsFromString('--heap-growing-percent=70');
  const { scraper } = view.pipeline;
  const printer = eventPrinter(view.format, view.pipeline);
  let queued = 0;
  const tally = new Tally();
  const output = new LineWriter();
  const stop = interrupt();
  const deadline = Date.now() + (view.maxTime ?? Infinity);

  // On a terminal, the live list takes the place of the plain lines, which would scroll by too fast.
  const isLiveOnly =
    process.stdout.isTTY &&
    process.stderr.isTTY &&
    view.format === 'text' &&
    !view.printsAll &&
    !scraper;
  const live =
    isLiveOnly || !mayReachScreen() ? await liveList(() => tally.progress(queued)) : undefined;
  const watchGrowth = growthWarnings();
  async function printStored(events: Iterable<CrawlEvent<Extras>> = []): Promise<void> {
    for (const event of events) {
      if (output.isClosed) return;
      output.write(printer.linesOf(event));
      await output.room();
    }
  }

  output.write(printer.heading);
  try {
    await printStored(view.earlier?.before());
    await start({
      progress: (counts) => void (queued = counts.queued + counts.inFlight),
      paused: output.congested,
      until: merge(stop.signal, output.closed),
    }).forEach((event) => {
      tally.count(event);
      watchGrowth(event);
      view.earlier?.see(event);
      if (!isLiveOnly || !live) output.write(printer.linesOf(event));
      if (event.type === 'skipped') return;
      const row = (width: number): string => liveRow(event, width, paintFor(process.stderr));
      if (event.type === 'failed' && isLiveOnly)
        live?.keep(
          (width) => `${row(width)}\n${cutEnd(`      ${oneLine(explain(event.error))}`, width)}`,
        );
      else live?.show(row);
    });
  } finally {
    live?.close();
  }
  await printStored(view.earlier?.after());
  await output.end();
  const ending = { tally, queued, interrupted: stop.happened, isOutOfTime: Date.now() >= deadline };
  if (!output.isClosed && (!tally.isEmpty || queued > 0))
    process.stderr.write(`${view.figures(tally).join('\n')}\n`);
  const facts = { ...ending, ...(await view.facts(ending)) };
  const verdict = verdictOn(facts);
  // Until the crawl has drained, what has not matched still may.
  const doubts = facts.unmatched?.length
    ? facts.unmatched.filter(() => queued > 0).map((flag) => `${flag} has never matched so far`)
    : (scraper?.unmatched ?? []);
  if (!output.isClosed) doubts.forEach(warn);
  if (!output.isClosed || verdict.code !== 0) process.stderr.write(`${verdict.line}\n`);
  return verdict;
}
