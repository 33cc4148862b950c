import type { ExportedPage } from './pages.js';
import { csvRow, type Cell } from '../text/format/csv.js';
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

export function* jsonLines(pages: Iterable<ExportedPage>): Iterable<string> {
  for (const page of pages) yield `${toJson(recordOf(page))}\n`;
}

export function* csvLines(pages: Iterable<ExportedPage>): Iterable<string> {
  yield csvRow(Object.keys(FIELDS));
  for (const page of pages) yield csvRow(Object.values(recordOf(page)));
}
