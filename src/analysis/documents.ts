import type { Database } from '../store/database.js';
import type { MainText } from '../text/main-text/index.js';
import { fingerprintOf } from '../text/similarity/fingerprint.js';
import { DEFAULT_THRESHOLD, type Shingles } from '../text/similarity/shingles.js';
import { sketchOf } from '../text/similarity/sketch.js';
import { readLinkTexts } from '../web/html/labels.js';
import { metadataIn, NO_METADATA, withLinkHeader, type Metadata } from '../web/html/metadata.js';
import type { PageFacts } from '../web/html/page-facts.js';
import { absoluteUrl, normalizeEscapes } from '../web/url/url.js';
import { Standing, UNREAD_FILE } from './library.js';
import type { SavedContent } from './saved-content.js';
import { indexedPageOf, type IndexedPage } from './search/indexed-page.js';
import { addToIndex, removeFromIndex } from './search/indexing.js';

/** All that the library keeps of a page. */
export interface Document extends MainText {
  readonly indexed: IndexedPage;
  readonly metadata?: Metadata;
  readonly facts?: PageFacts;
  /** The page's Markdown, as `packBlocks` gives it. */
  readonly markdown?: Uint8Array;
  /** Exact copies have the same hash. */
  readonly hash?: string;
  /** The signature finds candidates for near copies, and the sketch rules most pairs out cheaply. */
  readonly signature?: Uint8Array;
  readonly sketch?: Uint8Array;
  /** Why it has no text. */
  readonly problem?: string;
  /** A cause of the problem that may pass: the file cannot be read, is cut short, or took too long. */
  readonly unread?: 'unreadable' | 'short' | 'slow';
}

/** `html` is empty for a file of another type. */
type Source = Pick<SavedContent, 'html' | 'blocks'> & { readonly url: string };

/** @param source What the text was read from, for its sections, links and metadata. */
export function documentOf(main: MainText, source?: Source): Document {
  const { title, description, language, text } = main;
  const { hash, signature, shingles } = fingerprintOf(main.text) ?? {};
  const head = source && readLinkTexts(source.html, source.url);
  const indexed = indexedPageOf(main, source?.blocks ?? [], head?.links ?? [], source?.url ?? '');
  const metadata = head && metadataIn(head);
  return {
    title,
    description,
    language,
    text,
    indexed,
    metadata,
    facts: head?.facts,
    hash,
    signature,
    sketch: shingles && storedSketch(shingles),
  };
}

export const storedSketch = (shingles: Shingles): Uint8Array =>
  new Uint8Array(sketchOf(shingles, DEFAULT_THRESHOLD).buffer);

export function removeDocument(db: Database, id: number): void {
  removeFromIndex(db, id);
  for (const table of ['documents', 'texts', 'markdown']) {
    db.stage(`DELETE FROM ${table} WHERE rowid = ?`, id);
  }
}

interface EarlierRow {
  readonly hash: string | null;
  readonly duplicate_of: number | null;
  readonly is_grouped: number;
  readonly is_unread: number;
  readonly standing: number;
}

interface Placed {
  readonly id: number;
  readonly url: string;
  /** It says `noindex`, on a site where that tells pages apart. */
  readonly isHidden: boolean;
  /** The Link header. */
  readonly link?: string | null;
}

function standingOf({ url, isHidden, link }: Placed, { metadata = NO_METADATA }: Document): number {
  if (isHidden) return Standing.hidden;
  const { canonical } = withLinkHeader(metadata, link, url);
  if (canonical === null) return Standing.silent;
  const isOwn = normalizeEscapes(absoluteUrl(canonical)) === normalizeEscapes(url);
  return isOwn ? Standing.canonical : Standing.namesAnother;
}

/** Stages a document in place of any earlier one. A hidden page is kept out of search. */
export function putDocument(db: Database, page: Placed, document: Document): void {
  const { id, url } = page;
  const standing = standingOf(page, document);
  const { title, description, language, text, hash, signature, sketch, problem, unread } = document;
  const earlier = db.get<EarlierRow>(
    'SELECT hash, duplicate_of, is_grouped, is_unread, standing FROM documents WHERE id = ?',
    id,
  );
  if (earlier) removeDocument(db, id);
  // A page whose words have not changed stays in its group of duplicates.
  const alike =
    earlier?.hash === (hash ?? null) && earlier.standing === standing ? earlier : undefined;
  db.stage(
    `INSERT INTO documents (id, url, title, description, language, problem, hash, signature,
       sketch, is_unread, duplicate_of, is_grouped, standing, facts) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    id,
    url,
    title,
    description,
    language,
    problem ?? null,
    hash ?? null,
    signature ?? null,
    sketch ?? null,
    unread === 'slow'
      ? Math.max(earlier?.is_unread ?? 0, UNREAD_FILE) + 1
      : unread
        ? UNREAD_FILE
        : 0,
    alike?.duplicate_of ?? null,
    alike?.is_grouped ?? 0,
    standing,
    JSON.stringify(document.facts) ?? null,
  );
  db.stage(
    'INSERT INTO texts (id, text, metadata) VALUES (?, ?, ?)',
    id,
    text,
    JSON.stringify(document.metadata) ?? null,
  );
  if (document.markdown)
    db.stage('INSERT INTO markdown (id, blocks) VALUES (?, ?)', id, document.markdown);
  if (!page.isHidden) addToIndex(db, id, url, document.indexed);
}
