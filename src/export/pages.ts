import { originalsFirst, Standing, unpackBlocks } from '../analysis/library.js';
import { interruptible } from '../interruption.js';
import type { Database } from '../store/database.js';
import { IS_ONLY_EMBEDDED } from '../store/roles.js';
import { IS_SAVED, SAVED_FILE_COLUMNS, type SavedFile } from '../store/saved-pages.js';
import { chunksOfPage, textHash } from '../text/corpus/chunks.js';
import type { Cell } from '../text/format/csv.js';
import { jsonOf, toJson } from '../text/format/printable.js';
import type { ContentBlock } from '../text/main-text/markdown/blocks.js';
import { NO_METADATA, withLinkHeader, type Metadata } from '../web/html/metadata.js';
import { hasText } from '../web/page-text.js';
import type { ExportJob } from './destination.js';

/** A saved page, with all that the library knows of it. */
export interface ExportedPage extends SavedFile {
  readonly id: number;
  readonly status: number;
  readonly depth: number;
  readonly fetchedAt: number;
  readonly dueAt: number | null;
  readonly title: string;
  readonly description: string;
  readonly language: string;
  readonly text: string;
  readonly problem: string | null;
  readonly category: string | null;
  readonly confidence: number | null;
  readonly duplicateOf: string | null;
  readonly noindex: number;
  /** It says `noindex`, on a site where that tells pages apart. */
  readonly isHidden: number;
  /** The page with a better claim whose text is exactly the same. */
  readonly copyOf: string | null;
  /** Of its words, or of the bytes of a file that has none. */
  readonly digest: string | null;
  /** JSON. */
  readonly metadata: string | null;
  /** The Link header. */
  readonly link: string | null;
}

const IS_NEW_OR_CHANGED = `(coalesce(first_fetched_at, fetched_at) >= ?1
  OR EXISTS (SELECT 1 FROM crawl.visits WHERE url_id = page.id AND change IN ('new', 'changed') AND at >= ?1))`;

/** The hash is of the words alone, so the texts are compared too. */
const COPY_OF = `iif(page.duplicate_of IS NULL, NULL, (
  SELECT other.url FROM documents AS other CROSS JOIN texts AS its USING (id) CROSS JOIN crawl.urls USING (id)
  WHERE other.hash = page.hash AND (${originalsFirst('other')}) < (${originalsFirst('page')})
    AND its.text = texts.text AND NOT ${IS_ONLY_EMBEDDED} ORDER BY ${originalsFirst('other')} LIMIT 1))`;

/** Streams the library's pages in the order in which they were found. Assets are no pages. */
export const exportedPages = (library: Database, since = 0): Iterable<ExportedPage> =>
  library.rows(
    `
    SELECT page.id, ${SAVED_FILE_COLUMNS}, status, depth, fetched_at AS fetchedAt, due_at AS dueAt, text,
      page.title, page.description, page.language, page.problem, page.category, page.confidence,
      original.url AS duplicateOf, page.hash AS digest, metadata, headers ->> 'link' AS link,
      noindex, page.standing = ${Standing.hidden} AS isHidden, ${COPY_OF} AS copyOf
    FROM documents AS page
    CROSS JOIN crawl.urls USING (id) LEFT JOIN crawl.responses USING (id) LEFT JOIN texts USING (id)
    LEFT JOIN crawl.plans USING (id)
    LEFT JOIN documents AS original ON original.id = page.duplicate_of
    WHERE ${IS_SAVED} AND NOT ${IS_ONLY_EMBEDDED} AND (?1 = 0 OR ${IS_NEW_OR_CHANGED}) ORDER BY page.id`,
    since,
  );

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
  noindex: (page) => !!page.noindex,
  copyOf: (page) => page.copyOf,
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

type MarkdownPage = readonly [ExportedPage, readonly ContentBlock[]];

/**
 * Each page of the corpus, with its Markdown: those that have text, but for hidden pages and exact copies.
 *
 * @param onLeftOut Is told the URL of each of those.
 */
export async function* markdownPages(
  { db, since, allPages, warn, onCorpus }: ExportJob,
  onLeftOut?: (url: string) => void,
): AsyncIterable<MarkdownPage> {
  const leftOut = { hidden: 0, copies: 0 };
  for await (const page of interruptible(exportedPages(db, since))) {
    if (!hasText(page.mediaType) || page.problem) continue;
    if (!allPages && (page.isHidden || page.copyOf)) {
      leftOut[page.isHidden ? 'hidden' : 'copies']++;
      onLeftOut?.(page.url);
      continue;
    }
    const packed = db.value<Uint8Array>('SELECT blocks FROM markdown WHERE id = ?', page.id);
    // An older library has only the text of a page whose file has since been lost.
    if (packed) yield [page, unpackBlocks(packed)];
    else warn(`left out ${page.url}: ${page.file} cannot be read`);
  }
  onCorpus(leftOut);
}

export async function* chunkLines(job: ExportJob): AsyncIterable<string> {
  for await (const [page, blocks] of markdownPages(job))
    yield [...jsonOf(chunksOfPage(page, blocks, job.chunkSize), 'jsonl')].join('');
}
