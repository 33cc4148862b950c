import { UsageError } from '../../errors.js';
import type { CrawlEvent } from '../../frontier/events.js';
import { recordCells, recordHeadings } from '../../scrape/record-rows.js';
import type { CommandPipeline } from '../crawl-pipeline.js';
import { jsonLines, textLine, type Extras } from './event-line.js';
import { spreadsheetWriter } from './spreadsheet.js';
import { Terminal } from '../terminal.js';

export type EventFormat = 'text' | 'jsonl' | 'json' | 'csv';

/** What a crawl prints before its first event, and for each. */
export interface EventPrinter {
  readonly heading: string;
  readonly linesOf: (event: CrawlEvent<Extras>) => string;
}

export function eventPrinter(
  format: EventFormat,
  { scraper, keeps }: CommandPipeline,
  terminal: Terminal,
): EventPrinter {
  if (format !== 'csv') {
    const lineOf = format === 'text' ? textLine : jsonLines;
    const isKept = (event: CrawlEvent<Extras>): boolean =>
      event.results.at(-1)?.isKept ?? keeps(event.url);
    return { heading: '', linesOf: (event) => (isKept(event) ? `${lineOf(event)}\n` : '') };
  }
  if (!scraper)
    throw new UsageError(
      '--format csv prints records, so it needs --select, such as --select title=h1',
    );
  const { names } = scraper;
  const write = spreadsheetWriter(terminal);
  return {
    heading: write(recordHeadings(names)),
    linesOf: ({ url, results }) =>
      scraper
        .recordsAmong(results.at(-1)?.scraped ?? [])
        .map((fields) => write(recordCells({ url, fields }, names)))
        .join(''),
  };
}
