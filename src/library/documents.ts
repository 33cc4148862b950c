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
  /** Why it has no text. */
  readonly problem?: string;
}

export const documentOf = (main: MainText): Document => ({
  ...main,
  terms: [termsOf(main.title).join(' '), termsOf(main.text).join(' ')],
  ...fingerprintOf(main.text),
});

export function removeDocument(db: Database, id: number): void {
  if (db.value('SELECT 1 FROM documents WHERE id = ?', id) === undefined) return;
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
  const { title, description, language, text, terms, hash, signature, problem } = document;
  removeDocument(db, id);
  db.stage(
    `INSERT INTO documents (id, url, title, description, language, problem, hash, signature)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
    id,
    url,
    title,
    description,
    language,
    problem ?? null,
    hash ?? null,
    signature ?? null,
  );
  db.stage('INSERT INTO texts (id, text) VALUES (?, ?)', id, text);
  if (noindex) return;
  db.stage('INSERT INTO search (rowid, title, text) VALUES (?, ?, ?)', id, ...terms);
  db.stage('INSERT INTO search_titles (rowid, title) VALUES (?, ?)', id, terms[0]);
}
