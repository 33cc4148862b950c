import { textHash } from '../text/corpus/chunks.js';
import type { Cell } from '../text/format/csv.js';
import { NO_METADATA, withLinkHeader, type Metadata } from '../web/html/metadata.js';
import type { ExportedPage } from './pages.js';
import { toJson } from '../text/format/printable.js';

const FIELDS: Readonly<Record<string, (page: ExportedPage) => Cell>> = {
  url: (page) => page.url,
  status: (page) => page.status,
  contentType: (page) => page.mediaType,
  title: (page) => page.title,
  text: (page) => page.text,
  category: (page) => page.category,
  duplicateOf: (page) => page.duplicateOf,
  fetchedAt: (page) => new Date(page.fetchedAt).toISOString(),
  nextFetchAt: (page) => (page.dueAt === null ? null : new Date(page.dueAt).toISOString()),
  file: (page) => page.file,
  depth: (page) => page.depth,
  description: (page) => page.description,
  language: (page) => page.language,
  confidence: (page) => page.confidence,
  problem: (page) => page.problem,
};

export const recordOf = (page: ExportedPage): Record<string, Cell> =>
  Object.fromEntries(Object.entries(FIELDS).map(([name, valueOf]) => [name, valueOf(page)]));

const NAMES = [...Object.keys(FIELDS), 'hash', ...Object.keys(NO_METADATA)];

export function* pageObjects(
  pages: Iterable<ExportedPage>,
): Iterable<Record<string, Cell | object>> {
  for (const page of pages) {
    const metadata = page.metadata === null ? NO_METADATA : (JSON.parse(page.metadata) as Metadata);
    const hash = textHash(page.text || (page.digest ?? ''));
    yield { ...recordOf(page), hash, ...withLinkHeader(metadata, page.link, page.url) };
  }
}

/** The same fields as rows under a header. One that holds a list or an object is written as JSON. */
export function* pageRows(pages: Iterable<ExportedPage>): Iterable<Cell[]> {
  const cellOf = (value: Cell | object): Cell =>
    typeof value === 'object' && value !== null ? toJson(value) : value;
  yield NAMES;
  for (const fields of pageObjects(pages)) yield NAMES.map((name) => cellOf(fields[name]));
}
