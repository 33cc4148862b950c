import type { Shingles } from '../text/similarity/shingles.js';
import { sketchOf } from '../text/similarity/sketch.js';
import { DEFAULT_THRESHOLD } from '../text/similarity/threshold.js';
import type { MainText } from '../text/main-text/index.js';
import { termsOf } from '../text/search/terms.js';
import { fingerprintOf } from '../text/similarity/fingerprint.js';
import type { Database } from '../store/database.js';

/** All that the library keeps of a page. */
export interface Document extends MainText {
  /** The title and the text as the search index takes them. */
  readonly terms: readonly [title: string, text: string];
  readonly hash?: string;
  readonly signature?: Uint8Array;
  readonly sketch?: Uint8Array;
  /** Why it has no text. */
  readonly problem?: string;
  /** The problem lies with the disk and not with the page, so it may pass. */
  readonly isUnread?: boolean;
}

export function documentOf(main: MainText): Document {
  const { hash, signature, shingles } = fingerprintOf(main.text) ?? {};
  const terms = [termsOf(main.title).join(' '), termsOf(main.text).join(' ')] as const;
  return { ...main, terms, hash, signature, sketch: shingles && storedSketch(shingles) };
}

export const storedSketch = (shingles: Shingles): Uint8Array =>
  new Uint8Array(sketchOf(shingles, DEFAULT_THRESHOLD).buffer);

export function removeDocument(db: Database, id: number): void {
  for (const table of ['documents', 'texts', 'search', 'search_titles']) {
    db.stage(`DELETE FROM ${table} WHERE rowid = ?`, id);
  }
}

/** Stages a document in place of any earlier one. A `noindex` page is kept out of search. */
export function putDocument(
  db: Database,
  page: { readonly id: number; readonly url: string; readonly noindex: boolean | number },
  document: Document,
): void {
  const { id, url, noindex } = page;
  const { title, description, language, text, terms, hash, signature, sketch, problem, isUnread } =
    document;
  const earlier = db.get<{ hash: string | null; duplicate_of: number | null; is_grouped: number }>(
    'SELECT hash, duplicate_of, is_grouped FROM documents WHERE id = ?',
    id,
  );
  if (earlier && isUnread) {
    // The text that we have is better than none, until the file can be read.
    db.stage('UPDATE documents SET problem = ?, is_unread = 1 WHERE id = ?', problem ?? null, id);
    return;
  }
  if (earlier) removeDocument(db, id);
  // The same words are a copy of the same page.
  const alike = earlier?.hash === (hash ?? null) ? earlier : undefined;
  db.stage(
    `INSERT INTO documents (id, url, title, description, language, problem, hash, signature,
       sketch, is_unread, duplicate_of, is_grouped) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    id,
    url,
    title,
    description,
    language,
    problem ?? null,
    hash ?? null,
    signature ?? null,
    sketch ?? null,
    Number(isUnread ?? false),
    alike?.duplicate_of ?? null,
    alike?.is_grouped ?? 0,
  );
  db.stage('INSERT INTO texts (id, text) VALUES (?, ?)', id, text);
  if (noindex) return;
  db.stage('INSERT INTO search (rowid, title, text) VALUES (?, ?, ?)', id, ...terms);
  db.stage('INSERT INTO search_titles (rowid, title) VALUES (?, ?)', id, terms[0]);
}
