import { basename } from 'node:path';
import { UsageError } from '../errors.js';
import type { Database } from '../store/database.js';
import { count } from '../text/format/figures.js';
import { escapeMarkup } from '../text/format/markup.js';
import { streamToFile, type Destination } from './destination.js';
import { countListable, listablePages, type ListablePage } from './pages.js';

/** The protocol's limits for one file, less room for the last entry. */
const MAX_URLS = 50_000;
const MAX_BYTES = 50_000_000;

const opening = (root: string): string =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<${root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n`;

/** Writes a sitemap. One that is too large for a file becomes an index, with its parts beside it. */
export async function exportSitemap(
  crawl: Database,
  { path: to, write }: Destination,
): Promise<number> {
  const total = countListable(crawl);
  const pages = listablePages(crawl)[Symbol.iterator]();
  let next = pages.next();
  const site = next.done ? '' : new URL(next.value.url).origin;

  function* part(maxBytes: number): Iterable<string> {
    yield opening('urlset');
    for (let urls = 0, bytes = 0; !next.done && urls < MAX_URLS && bytes < maxBytes; urls++) {
      const entry = entryOf(next.value);
      bytes += entry.length;
      yield entry;
      next = pages.next();
    }
    yield '</urlset>\n';
  }

  if (total <= MAX_URLS) {
    await write(part(Infinity));
    return total;
  }
  if (to === undefined) {
    throw new UsageError(
      `${count(total)} pages need several sitemaps and an index: name its file with --to`,
    );
  }
  const index = [opening('sitemapindex')];
  while (!next.done) {
    const path = to.replace(/(\.xml)?$/, `-${index.length}.xml`);
    await streamToFile(path, part(MAX_BYTES));
    index.push(
      `<sitemap><loc>${escapeMarkup(`${site}/${encodeURIComponent(basename(path))}`)}</loc></sitemap>\n`,
    );
  }
  await write([...index, '</sitemapindex>\n']);
  return total;
}

function entryOf({ url, lastModified }: ListablePage): string {
  const time = Date.parse(lastModified ?? '');
  const lastmod =
    time > 0 ? `<lastmod>${new Date(time).toISOString().replace(/\.\d+/, '')}</lastmod>` : '';
  return `<url><loc>${escapeMarkup(url)}</loc>${lastmod}</url>\n`;
}
