import { merge, type Observable } from 'rxjs';
import type { CrawlEvent } from '../frontier/events.js';
import type { CrawlOptions } from '../pipeline/options.js';
import { cutEnd, oneLine, type Paint } from '../text/format/printable.js';
import type { CommandPipeline } from './crawl-pipeline.js';
import type { EarlierRows } from './folder-scrape.js';
import { explain } from './hints.js';
import { eventPrinter, liveRow, type EventFormat } from './output/event-line.js';
import { LineWriter } from './output/line-writer.js';
import { liveList } from './output/live.js';
import { Tally } from './summary/tally.js';
import { verdictOn, type Ending, type RunFacts, type Verdict } from './summary/verdict.js';
import type { Terminal } from './terminal.js';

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
  terminal: Terminal,
  start: (controls: Controls) => Observable<CrawlEvent<boolean>>,
): Promise<Verdict> {
  // With memory to spare, V8 lets the heap grow to four times what is alive before it collects.
  terminal.setV8Flags?.('--heap-growing-percent=70');
  const { stdout, stderr } = terminal.io;
  const { scraper, file } = view.pipeline;
  const printer = eventPrinter(view.format, view.pipeline, terminal);
  let queued = 0;
  const tally = new Tally();
  const output = new LineWriter(stdout);
  const deadline = Date.now() + (view.maxTime ?? Infinity);

  // On a terminal, the live list takes the place of the plain lines, which would scroll by too fast.
  const isLiveOnly =
    stdout.isTTY && stderr.isTTY && view.format === 'text' && !view.printsAll && !scraper && !file;
  const live =
    isLiveOnly || !terminal.mayReachScreen
      ? await liveList(terminal, () => tally.progress(queued))
      : undefined;
  async function printStored(events: Iterable<CrawlEvent<boolean>> = []): Promise<void> {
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
      until: merge(terminal.stop, output.closed),
    }).forEach((event) => {
      tally.count(event);
      view.earlier?.see(event);
      if (!isLiveOnly || !live) output.write(printer.linesOf(event));
      if (event.type === 'skipped') return;
      const row = (width: number, paint: Paint): string => liveRow(event, width, paint);
      if (event.type === 'failed' && isLiveOnly)
        live?.keep(
          (width, paint) =>
            `${row(width, paint)}\n${cutEnd(`      ${oneLine(explain(event.error))}`, width)}`,
        );
      else live?.show(row);
    });
  } finally {
    live?.close();
  }
  await printStored(view.earlier?.after());
  for (const line of printer.ending?.() ?? []) {
    output.write(line);
    await output.room();
  }
  await output.end();
  const ending = {
    tally,
    queued,
    interrupted: terminal.isInterrupted,
    isOutOfTime: Date.now() >= deadline,
  };
  if (!output.isClosed && (!tally.isEmpty || queued > 0)) terminal.tell(...view.figures(tally));
  const facts = { ...ending, ...(await view.facts(ending)) };
  const verdict = verdictOn(facts);
  // Until the crawl has drained, what has not matched still may.
  const doubts = facts.unmatched?.length
    ? facts.unmatched.filter(() => queued > 0).map((flag) => `${flag} has never matched so far`)
    : (scraper?.unmatched ?? []);
  if (!output.isClosed) doubts.forEach(terminal.warn);
  if (verdict.line && (!output.isClosed || verdict.code !== 0)) terminal.tell(verdict.line);
  return verdict;
}
