import type { CrawlEvent } from '../frontier/events.js';
import { fetchedPages, type FetchedPage } from '../scrape/fetched-pages.js';
import { rescrape } from '../scrape/rescrape.js';
import { holdsCrawl, openForWriting, streamFolder } from '../store/folder.js';
import { setNote } from '../store/notes.js';
import { GIVES_ROWS, identitiesOf } from '../store/records.js';
import type { Share } from '../store/site-groups.js';
import type { CommandPipeline } from './crawl-pipeline.js';
import type { Texts } from './flags/flags.js';

const selectionOf = ({ select = [], each = [], key = [] }: Texts): string =>
  JSON.stringify([select, each.at(-1), key.at(-1)]);

interface Scrape {
  readonly dir: string;
  /** With this run's notes. */
  readonly share: Share;
  readonly pipeline: CommandPipeline;
  readonly stored: Texts;
  readonly texts: Texts;
  readonly assets: boolean;
}

/** Applies a run's selectors to the pages that the folder has already, and gives the rows of those. */
export async function carryOnScraping(scrape: Scrape): Promise<EarlierRows | undefined> {
  const { dir, share, pipeline, stored, texts } = scrape;
  const { scraper, keep, saves } = pipeline;
  if (!holdsCrawl(dir)) return undefined;
  if (!scraper) return pipeline.file && new EarlierRows(dir, share, keep, 'false');
  const folder = openForWriting(dir);
  try {
    // In one commit, so that the stored selectors are always those of the stored records.
    for (const [name, value] of Object.entries(share.notes)) setNote(folder.db, name, value);
    const isNew = selectionOf(stored) !== selectionOf(texts);
    await rescrape(dir, folder.db, share, { scraper, keep, isNew });
    folder.db.commit();
  } finally {
    folder.close();
  }
  const turnsAssetsOn = scrape.assets && share.notes.assets === 'false';
  return new EarlierRows(dir, share, keep, turnsAssetsOn ? 'true' : `(${saves} AND file IS NULL)`);
}

/**
 * The records that earlier runs stored, as the events that printed them then. With these, a scrape
 * that is repeated or carried on prints all the crawl's rows, each once.
 */
export class EarlierRows {
  /** Pages that the run may fetch again, and has not so far. */
  private readonly awaited = new Set<string>();

  /** @param mayRefetch SQL on `urls`: the pages that this run's flags may have it fetch again. */
  constructor(
    private readonly dir: string,
    private readonly share: Share,
    private readonly keep: readonly RegExp[],
    private readonly mayRefetch: string,
  ) {}

  /** The pages that the run will leave as they are. */
  *before(): Iterable<CrawlEvent<boolean>> {
    const isOpen = `(todo IS NOT NULL OR unread OR state != 'fetched' OR ${this.mayRefetch})`;
    for (const { url } of this.pages(isOpen)) this.awaited.add(url);
    for (const page of this.pages(`NOT ${isOpen}`)) yield eventOf(page);
  }

  see(event: CrawlEvent<boolean>): void {
    if (event.type === 'fetched' && event.records) this.awaited.delete(event.url);
  }

  /** The pages that it did not scrape again after all. */
  *after(): Iterable<CrawlEvent<boolean>> {
    for (const page of this.awaited.size > 0 ? this.pages('true') : [])
      if (this.awaited.has(page.url)) yield eventOf(page);
  }

  private *pages(condition: string): Iterable<FetchedPage> {
    if (!holdsCrawl(this.dir)) return;
    yield* streamFolder(this.dir, (db) =>
      fetchedPages(db, this.share, this.keep, `${GIVES_ROWS} AND ${condition}`),
    );
  }
}

function eventOf({ records = { items: [] }, ...page }: FetchedPage): CrawlEvent<boolean> {
  const shown = { records: records.items, identities: identitiesOf(records) };
  return { ...page, ...shown, type: 'fetched', data: undefined, result: true, results: [true] };
}
