import { pathToFileURL } from 'node:url';
import { lookup } from 'mime-types';
import { UsageError } from '../errors.js';
import { eachOnce, namesIn, recordRows, type ScrapedRecord } from '../scrape/records.js';
import { Scraper } from '../scrape/select.js';
import { defineCommand } from '../terminal/command.js';
import { choosePipeline } from '../terminal/crawl-pipeline.js';
import { fetchOne, requireSuccess } from '../terminal/fetch-one.js';
import {
  asksForRender,
  ASSET_FLAGS,
  FETCH_FLAGS,
  fetchOptions,
  PIPELINE_FLAG,
  REQUEST_FLAGS,
  requestOptions,
  SELECT_FLAGS,
} from '../terminal/flags/crawl-flags.js';
import { choice, toggle, valuesOf } from '../terminal/flags/flags.js';
import { withOptions } from '../terminal/flags/option-flags.js';
import { SELECTOR_FLAGS, selectorsOf } from '../terminal/flags/selector-flags.js';
import { parseSeed } from '../terminal/input/seed-url.js';
import { looksLikePath, readUserFile } from '../terminal/input/user-file.js';
import { PAGE_VIEWS, viewPage } from '../terminal/output/page-view.js';
import { spreadsheetWriter } from '../terminal/output/spreadsheet.js';
import { tryPipeline } from '../terminal/try-pipeline.js';
import { plural } from '../text/format/figures.js';
import { jsonOf, oneLine } from '../text/format/printable.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import { isSuccess } from '../web/http/http.js';
import { responseWith } from '../web/http/response.js';

export const command = defineCommand({
  usage: 'URL|FILE',
  takesWords: true,
  flags: {
    as: choice('What to print', PAGE_VIEWS),
    assets: toggle('With --as links, list what the page embeds too'),
    ...SELECT_FLAGS,
    pipeline: PIPELINE_FLAG,
    format: choice('With --select or --pipeline', ['jsonl', 'csv', 'json']),
    ...SELECTOR_FLAGS,
    ...REQUEST_FLAGS,
  },
  examples: [
    ['https://example.com/ > page.html', 'The page itself'],
    ['example.com --as markdown', 'Its main text, as Markdown'],
    ['example.com --select title=h1', 'Try a selector'],
    ['example.com --pipeline shop.ts', 'Try a pipeline: its records, and what it would queue'],
    ['example.com --as links', 'Where it links to'],
    ['example.com --as headers', 'Its status and headers'],
  ],

  async run(flags, terminal, { words, texts }) {
    const [target] = words;
    if (target === undefined || words.length > 1) throw new UsageError('name one URL or file');
    // No script changes what the server said.
    const isAsSent = flags['no-render'] || flags.as === 'headers';
    const options = requestOptions({ ...flags, 'no-render': isAsSent }, terminal);
    const defaultEncoding = flags['default-encoding'] ?? '';
    const printRecords = (
      records: ScrapedRecord[],
      names: readonly string[],
      more: object[] = [],
    ): Promise<void> =>
      terminal.print(
        flags.format === 'csv'
          ? [...recordRows(records, names)].map(spreadsheetWriter(terminal))
          : jsonOf([...records, ...more], flags.format),
      );
    const { file, typed } = await choosePipeline(texts, terminal);
    if (file) {
      if (looksLikePath(target)) throw new UsageError('--pipeline needs a URL, not a file');
      const made = fetchOptions(valuesOf({ ...ASSET_FLAGS, ...FETCH_FLAGS }, typed), terminal);
      const all = withOptions(made, file.options, typed);
      const { records, links } = await tryPipeline(parseSeed(target), file, all, terminal);
      const queued = links.map(({ url, method, key, priority, data }) => ({
        queues: url,
        method,
        key,
        priority,
        data,
      }));
      await printRecords(records, namesIn(records), queued);
      const counts = `${plural(records.length, 'record')}, and ${plural(links.length, 'link')} that it would queue`;
      return terminal.tell(
        ...(flags.format === 'csv' ? links.map(({ url }) => oneLine(`queues ${url}`)) : []),
        counts,
      );
    }
    const scraper = Scraper.of(flags);
    if (flags.format === 'csv' && !scraper)
      throw new UsageError('--format csv prints records, so it needs --select');

    async function show(url: string, page: Fetch): Promise<void> {
      if (flags.as !== 'headers') requireSuccess(url, page);
      if (scraper && isSuccess(page.status)) {
        await printRecords(
          [...eachOnce([[url, scraper.recordsOf({ ...page, url })]])],
          scraper.names,
        );
        return scraper.unmatched.forEach(terminal.warn);
      }
      const viewOptions = { assets: flags.assets, defaultEncoding, selectors: selectorsOf(flags) };
      return terminal.print(await viewPage(flags.as, { ...page, url }, viewOptions, terminal));
    }

    // One page that a person asks for is no crawl, so robots.txt is not consulted.
    if (!looksLikePath(target))
      return fetchOne(parseSeed(target), { ...options, robots: false }, terminal.stop, show);
    if (asksForRender(flags)) throw new UsageError('--render needs a URL, not a file');
    const { href } = pathToFileURL(target);
    const headers = { 'content-type': lookup(target) || 'text/html' };
    const response = responseWith(200, headers, readUserFile(target));
    return show(href, fetchOf(href, response, defaultEncoding));
  },
});
