import { pathToFileURL } from 'node:url';
import { lookup } from 'mime-types';
import { filter, lastValueFrom, mergeMap, of, pipe, takeUntil } from 'rxjs';
import { crawl } from '../crawl/crawl.js';
import { FatalError, InterruptedError, UsageError } from '../errors.js';
import { fetchPage } from '../operators/fetch-page.js';
import type { CrawlOptions } from '../pipeline/options.js';
import { recordRows } from '../scrape/records.js';
import { Scraper } from '../scrape/select.js';
import { defineCommand } from '../terminal/command.js';
import {
  asksForRender,
  REQUEST_FLAGS,
  requestOptions,
  SELECT_FLAGS,
} from '../terminal/flags/crawl-flags.js';
import { choice, toggle } from '../terminal/flags/flags.js';
import { SELECTOR_FLAGS, selectorsOf } from '../terminal/flags/selector-flags.js';
import { parseSeed } from '../terminal/input/seed-url.js';
import { looksLikePath, readUserFile } from '../terminal/input/user-file.js';
import { PAGE_VIEWS, viewPage } from '../terminal/output/page-view.js';
import { spreadsheetWriter } from '../terminal/output/spreadsheet.js';
import { adviceFor } from '../terminal/summary/advice.js';
import type { Terminal } from '../terminal/terminal.js';
import { jsonOf } from '../text/format/printable.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import { memoryBody } from '../web/http/body.js';
import { isSuccess } from '../web/http/http.js';

export const command = defineCommand({
  usage: 'URL|FILE',
  takesWords: true,
  flags: {
    as: choice('What to print', PAGE_VIEWS),
    assets: toggle('With --as links, list what the page embeds too'),
    ...SELECT_FLAGS,
    format: choice('With --select', ['jsonl', 'csv', 'json']),
    ...SELECTOR_FLAGS,
    ...REQUEST_FLAGS,
  },
  examples: [
    ['https://example.com/ > page.html', 'The page itself'],
    ['example.com --as markdown', 'Its main text, as Markdown'],
    ['example.com --select title=h1', 'Try a selector'],
    ['example.com --as links', 'Where it links to'],
    ['example.com --as headers', 'Its status and headers'],
  ],

  async run(flags, terminal, { words }) {
    const [target] = words;
    if (target === undefined || words.length > 1) throw new UsageError('name one URL or file');
    // No script changes what the server said.
    const isAsSent = flags['no-render'] || flags.as === 'headers';
    const options = requestOptions({ ...flags, 'no-render': isAsSent }, terminal);
    const defaultEncoding = flags['default-encoding'] ?? '';
    const scraper = Scraper.of(flags);
    if (flags.format === 'csv' && !scraper)
      throw new UsageError('--format csv prints records, so it needs --select');

    async function show(url: string, page: Fetch): Promise<void> {
      const { status, statusText } = page;
      if (!isSuccess(status) && flags.as !== 'headers')
        throw new FatalError(`${url} answered ${status} ${statusText}`);
      if (scraper && isSuccess(status)) {
        const records = scraper
          .recordsAmong(scraper.scrape({ ...page, url }))
          .map((fields) => ({ url, fields }));
        await terminal.print(
          flags.format === 'csv'
            ? [...recordRows(records, scraper.names)].map(spreadsheetWriter(terminal))
            : jsonOf(records, flags.format),
        );
        return scraper.unmatched.forEach(terminal.warn);
      }
      const viewOptions = { assets: flags.assets, defaultEncoding, selectors: selectorsOf(flags) };
      return terminal.print(await viewPage(flags.as, { ...page, url }, viewOptions, terminal));
    }

    if (!looksLikePath(target)) return fetchOne(parseSeed(target), options, terminal, show);
    if (asksForRender(flags)) throw new UsageError('--render needs a URL, not a file');
    const { href } = pathToFileURL(target);
    const body = memoryBody(readUserFile(target));
    const headers = { 'content-type': lookup(target) || 'text/html' };
    return show(
      href,
      fetchOf(href, { status: 200, statusText: 'OK', headers, body }, defaultEncoding),
    );
  },
});

/** One page that a person asks for is no crawl, so robots.txt is not consulted. */
async function fetchOne(
  seed: string,
  options: CrawlOptions,
  terminal: Terminal,
  show: (url: string, page: Fetch) => Promise<void>,
): Promise<void> {
  const pipeline = pipe(
    fetchPage(),
    filter((page) => page.location === undefined),
    mergeMap((page) => show(page.url, page)),
  );
  const anywhere = { scope: 'all', robots: false, deadline: Infinity } as const;
  const last = await lastValueFrom(
    of({ url: seed }).pipe(
      crawl(pipeline, { ...options, ...anywhere }),
      filter((event) => event.type !== 'fetched' || event.location === undefined),
      takeUntil(terminal.stop),
    ),
    { defaultValue: undefined },
  );
  if (terminal.isInterrupted) throw new InterruptedError('interrupted');
  if (last?.type === 'failed')
    throw new FatalError(`${last.url} failed: ${last.error.message}`, { cause: last.error });
  if (last?.type === 'skipped')
    throw new FatalError(`${last.url} is ${adviceFor(last.reason, 'it')}`);
}
