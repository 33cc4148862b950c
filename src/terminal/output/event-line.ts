import { UsageError } from '../../errors.js';
import type { CrawlEvent } from '../../frontier/events.js';
import { recordCells, recordHeadings, repeatFinder } from '../../scrape/records.js';
import { byteSize } from '../../text/format/figures.js';
import { cutEnd, noPaint, oneLine, toJson, type Paint } from '../../text/format/printable.js';
import type { CommandPipeline, Extras } from '../crawl-pipeline.js';
import { explain } from '../hints.js';
import type { Terminal } from '../terminal.js';
import { spreadsheetWriter } from './spreadsheet.js';

export type EventFormat = 'text' | 'jsonl' | 'json' | 'csv';

/** What a crawl prints before its first event, and for each. */
interface EventPrinter {
  readonly heading: string;
  readonly linesOf: (event: CrawlEvent<Extras>) => string;
}

export function eventPrinter(
  format: EventFormat,
  { scraper, keeps }: CommandPipeline,
  terminal: Terminal,
): EventPrinter {
  const isRepeat = repeatFinder();
  const withoutRepeats = (event: CrawlEvent<Extras>): CrawlEvent<Extras> =>
    event.type === 'fetched' && isRepeat(event.url, event.result?.digest)
      ? { ...event, result: undefined, results: [] }
      : event;
  if (format !== 'csv') {
    const lineOf = format === 'text' ? textLine : jsonLines;
    const isKept = (event: CrawlEvent<Extras>): boolean =>
      event.results.at(-1)?.isKept ?? keeps(event.url);
    return {
      heading: '',
      linesOf: (event) => (isKept(event) ? `${lineOf(withoutRepeats(event))}\n` : ''),
    };
  }
  if (!scraper)
    throw new UsageError(
      '--format csv prints records, so it needs --select, such as --select title=h1',
    );
  const { names } = scraper;
  const write = spreadsheetWriter(terminal);
  return {
    heading: write(recordHeadings(names)),
    linesOf: (event) =>
      scraper
        .recordsAmong(withoutRepeats(event).results.at(-1)?.scraped ?? [])
        .map((fields) => write(recordCells({ url: event.url, fields }, names)))
        .join(''),
  };
}

const KIND_WIDTH = 16;
/** In a narrower window, `text/html` is shortened to `html`. */
const ROOMY = 80;

/** An event as a line of JSON. With `--each`, every item of the page gets a line. */
function jsonLines(event: CrawlEvent<Extras>): string {
  const { type, url, depth } = event;
  const redirects = event.redirects.length > 0 ? event.redirects : undefined;
  if (event.type === 'skipped')
    return toJson({ type, url, depth, reason: event.reason, redirects });
  if (event.type === 'failed') return toJson({ type, url, depth, error: event.error, redirects });
  const { status, contentType, bytes, file, location, change, result } = event;
  const line = { type, url, depth, status, contentType, bytes, file, location, change, redirects };
  const items = result?.scraped?.length ? result.scraped : [undefined];
  return items.map((fields) => toJson({ ...line, fields })).join('\n');
}

/** Status, depth, type and size in columns, then the URL, and below it any fields. */
function textLine(event: CrawlEvent<Extras>): string {
  const line = `${columns(event, kindOf(event).padEnd(KIND_WIDTH), noPaint)}${oneLine(event.url)}`;
  if (event.type === 'skipped') return line;
  if (event.type === 'failed') return `${line} (${oneLine(explain(event.error))})`;
  const items = (event.result?.scraped ?? []).map((fields) =>
    Object.entries(fields)
      .flatMap(([name, values]) => values.map((value) => `\n    ${name}: ${oneLine(value)}`))
      .join(''),
  );
  return line + (event.location ? ` → ${oneLine(event.location)}` : '') + items.join('\n');
}

/** An event as a row of the live list, no wider than `width`. A long URL loses its start, which most rows have in common. */
export function liveRow(event: CrawlEvent, width: number, paint: Paint): string {
  const [kind, kindWidth] =
    width < ROOMY ? [kindOf(event).replace(/^.*\//, ''), 5] : [kindOf(event), KIND_WIDTH];
  const cell = cutEnd(kind, kindWidth).padEnd(kindWidth);
  const url = oneLine(event.url);
  const room = width - columns(event, cell, noPaint).length;
  if (room < 2) return cutEnd(columns(event, cell, noPaint), width);
  return columns(event, cell, paint) + (url.length > room ? `…${url.slice(1 - room)}` : url);
}

function kindOf(event: CrawlEvent): string {
  if (event.type === 'fetched') return event.change ?? (oneLine(event.contentType) || '-');
  return event.type === 'failed' ? event.error.kind : event.reason;
}

function columns(event: CrawlEvent, kind: string, paint: Paint): string {
  const size = event.type === 'fetched' ? byteSize(event.bytes) : '';
  const details = `${`d${event.depth}`.padStart(3)}  ${kind} ${size.padStart(9)}`;
  return `${markOf(event, paint)} ${paint('dim', details)}  `;
}

function markOf(event: CrawlEvent, paint: Paint): string {
  if (event.type !== 'fetched') return event.type === 'failed' ? paint('red', 'fail') : 'skip';
  const { status } = event;
  return paint(
    status < 300 || status === 304 ? 'green' : status < 400 ? 'cyan' : 'red',
    `${status} `,
  );
}
