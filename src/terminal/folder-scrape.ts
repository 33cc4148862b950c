import { rescrape } from '../scrape/rescrape.js';
import { holdsCrawl, openForWriting } from '../store/folder.js';
import { setNote } from '../store/notes.js';
import type { Share } from '../store/site-groups.js';
import type { CommandPipeline } from './crawl-pipeline.js';
import type { Texts } from './flags/flags.js';
import { EarlierRows } from './output/earlier-rows.js';

const selectionOf = ({ select = [], each = [] }: Texts): string =>
  JSON.stringify([select, each.at(-1)]);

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
  if (!scraper || !holdsCrawl(dir)) return undefined;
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
