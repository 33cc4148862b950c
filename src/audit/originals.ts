import { from } from 'rxjs';
import { markDuplicates } from '../analysis/duplicates/mark-duplicates.js';
import { interruptible } from '../interruption.js';
import type { Database } from '../store/database.js';
import type { Site } from './site.js';

const COPIES = `SELECT copy.url, first.url AS original FROM documents AS copy JOIN documents AS first ON first.id = copy.duplicate_of
  WHERE copy.hash NOT LIKE 'bytes:%'`;

/** The URL of each indexable page that repeats another's main text, with that other's URL. */
export async function originalsOf(site: Site, library: Database): Promise<Map<string, string>> {
  const pages = site.pages.filter((page) => site.isIndexable(page));
  const urls = new Set(pages.map(({ url }) => url));
  const copies = library
    .all<Record<'url' | 'original', string>>(COPIES)
    .filter(({ url }) => urls.has(url));
  if (copies.every(({ original }) => urls.has(original)))
    return new Map(copies.map(({ url, original }) => [url, original]));

  // Two copies of a page that does not count need not be near each other, so the library's groups will not do.
  const originals = new Map<string, string>();
  await from(textsOf(pages, library))
    .pipe(markDuplicates())
    .forEach(({ url, duplicateOf }) => {
      if (duplicateOf) originals.set(url, duplicateOf);
    });
  return originals;
}

async function* textsOf(
  pages: Site['pages'],
  library: Database,
): AsyncIterable<{ url: string; mainText: string }> {
  for await (const { id, url } of interruptible(pages))
    yield { url, mainText: library.value<string>('SELECT text FROM texts WHERE id = ?', id) ?? '' };
}
