import { UsageError } from '../../errors.js';
import type { CrawlEvent } from '../../frontier/events.js';
import {
  firstFinder,
  namesIn,
  recordCells,
  recordHeadings,
  recordRows,
  textOf,
  type ScrapedRecord,
} from '../../scrape/records.js';
import type { Fields } from '../../store/records.js';
import { byteSize } from '../../text/format/figures.js';
import { cutEnd, noPaint, oneLine, toJson, type Paint } from '../../text/format/printable.js';
import type { CommandPipeline } from '../crawl-pipeline.js';
import { explain } from '../hints.js';
import type { Terminal } from '../terminal.js';
import { spreadsheetWriter } from './spreadsheet.js';

export type EventFormat = 'text' | 'jsonl' | 'json' | 'csv';

/** What a crawl prints before its first event, and for each. */
interface EventPrinter {
  readonly heading: string;
  readonly linesOf: (event: CrawlEvent<boolean>) => string;
  readonly ending?: () => Iterable<string>;
}

export function eventPrinter(
  format: EventFormat,
  { scraper, file, keeps }: CommandPipeline,
  terminal: Terminal,
): EventPrinter {
  const areFirst = firstFinder();
  function recordsOf(event: CrawlEvent): readonly Fields[] {
    if (event.type !== 'fetched' || !event.records) return [];
    const isFirst = areFirst(event.url, event.identities ?? []);
    return event.records.filter((_, at) => isFirst[at]);
  }
  if (format !== 'csv') {
    const lineOf = format === 'text' ? textLine : jsonLines;
    const linesOf = (event: CrawlEvent<boolean>): string => {
      if (!(event.results.at(-1) ?? keeps(event.url))) return '';
      const blank = event.type === 'fetched' && !event.records?.length && scraper?.blank;
      return `${lineOf(event, blank ? [blank] : recordsOf(event))}\n`;
    };
    return { heading: '', linesOf };
  }
  const write = spreadsheetWriter(terminal);
  const rowsOf = (event: CrawlEvent): ScrapedRecord[] =>
    recordsOf(event).map((fields) => ({ url: event.url, fields }));
  if (scraper) {
    const { names } = scraper;
    return {
      heading: write(recordHeadings(names)),
      linesOf: (event) =>
        rowsOf(event)
          .map((record) => write(recordCells(record, names)))
          .join(''),
    };
  }
  if (!file)
    throw new UsageError(
      '--format csv prints records, so it needs --select, such as --select title=h1, or --pipeline',
    );
  // Only its last record tells which columns a pipeline has.
  const all: ScrapedRecord[] = [];
  return {
    heading: '',
    linesOf(event) {
      for (const record of rowsOf(event)) all.push(record);
      return '';
    },
    *ending() {
      for (const row of recordRows(all, namesIn(all))) yield write(row);
    },
  };
}

const KIND_WIDTH = 16;
/** In a narrower window, `text/html` is shortened to `html`. */
const ROOMY = 80;

/** An event as a line of JSON. Every record of the page gets a line. */
function jsonLines(event: CrawlEvent, records: readonly Fields[]): string {
  const { type, url, depth } = event;
  const redirects = event.redirects.length > 0 ? event.redirects : undefined;
  if (event.type === 'skipped')
    return toJson({ type, url, depth, reason: event.reason, redirects });
  if (event.type === 'failed') return toJson({ type, url, depth, error: event.error, redirects });
  const { status, contentType, bytes, file, location, change } = event;
  const line = { type, url, depth, status, contentType, bytes, file, location, change, redirects };
  const items = records.length > 0 ? records : [undefined];
  return items.map((fields) => toJson({ ...line, fields })).join('\n');
}

/** Status, depth, type and size in columns, then the URL, and below it any fields. */
function textLine(event: CrawlEvent, records: readonly Fields[]): string {
  const line = `${columns(event, kindOf(event).padEnd(KIND_WIDTH), noPaint)}${oneLine(event.url)}`;
  if (event.type === 'skipped') return line;
  if (event.type === 'failed') return `${line} (${oneLine(explain(event.error))})`;
  const items = records.map((fields) =>
    Object.entries(fields)
      .flatMap(([name, values]) =>
        [values].flat().map((value) => `\n    ${oneLine(`${name}: ${textOf(value)}`)}`),
      )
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
