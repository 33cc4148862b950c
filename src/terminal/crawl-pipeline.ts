import { identity, map, mergeMap, of, pipe, type OperatorFunction } from 'rxjs';
import { extractLinks } from '../operators/extract-links.js';
import { fetchPage } from '../operators/fetch-page.js';
import { savePage } from '../operators/save-page.js';
import type { Page, Task } from '../operators/task.js';
import type { EngineOptions } from '../pipeline/settings.js';
import { isKept, isPageKept } from '../scrape/keep.js';
import { recordsOfPage } from '../scrape/records.js';
import { Scraper, type Fields, type Selectors } from '../scrape/select.js';
import { fetchOf } from '../web/fetch.js';
import { isPageStatus } from '../web/http/http.js';

interface PipelineFlags extends Selectors {
  readonly 'no-save': boolean;
  readonly keep: readonly RegExp[];
}

/** What a command's pipeline adds to a URL's line. */
export interface Extras {
  /** False for what `--keep` leaves out. */
  readonly isKept: boolean;
  readonly scraped?: readonly Fields[];
  /** What was scraped takes the place of the page's stored records. */
  readonly hasRecords?: boolean;
  readonly digest?: string;
}

export interface CommandPipeline {
  readonly operator: OperatorFunction<Task, Extras>;
  readonly scraper: Scraper | undefined;
  readonly keep: readonly RegExp[];
  readonly saves: boolean;
  /** Whether a URL is saved, selected from and printed, as far as the URL itself tells. */
  readonly keeps: (url: string) => boolean;
  /** The engine's options that go with this pipeline. */
  readonly options: EngineOptions;
}

/** The page's own DOM would live as long as its visit, and those of a few large pages fill the heap. */
const passingDom = (page: Page): Page['$'] =>
  fetchOf(page.url, page, page.crawl.context().services.defaultEncoding).$;

/** What `crawl` and `recrawl` do with each URL. */
export function crawlPipeline(flags: PipelineFlags): CommandPipeline {
  const scraper = Scraper.of(flags);
  const keeps = (url: string): boolean => isKept(flags.keep, { url });
  const keepsPage = (page: Page): boolean => isPageKept(flags.keep, page);

  const save = savePage<Page>();
  const saveKept =
    flags.keep.length === 0
      ? save
      : mergeMap((page: Page) => (keepsPage(page) ? save(of(page)) : of(page)));

  function extrasOf(page: Page): Extras {
    if (!keepsPage(page)) return { isKept: false };
    const scraped = scraper?.scrape({ ...page, $: passingDom(page) });
    const hasRecords = !!scraper && !!scraped && isPageStatus(page.status);
    if (!hasRecords) return { isKept: true, scraped };
    const records = recordsOfPage(page, scraper.recordsAmong(scraped));
    page.crawl.context().facts.push({ type: 'scraped', records });
    return { isKept: true, scraped, hasRecords, digest: records.digest };
  }

  return {
    operator: pipe(
      fetchPage(),
      flags['no-save'] ? identity : saveKept,
      extractLinks(),
      map(extrasOf),
    ),
    scraper,
    keep: flags.keep,
    saves: !flags['no-save'],
    keeps,
    options: { savesPage: (url) => !flags['no-save'] && keeps(url), watchesSession: true },
  };
}
