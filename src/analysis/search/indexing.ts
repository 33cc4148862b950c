import { deflateSync, inflateSync } from 'node:zlib';
import type { Database } from '../../store/database.js';
import { SECTION_BITS, targetKey, type Place, type IndexedPage } from './indexed-page.js';

// Each insert here writes one row. Before a statement that may write several, FTS5 flushes its buffers, which is slow.

const MAX_KNOWN_WORDS = 200_000;
/** The words that are stored already. Most of a page's words were on an earlier page, so this saves most inserts. */
const knownWords = new WeakMap<Database, Set<string>>();

function putWords(db: Database, words: readonly string[]): void {
  let known = knownWords.get(db);
  if (!known || known.size > MAX_KNOWN_WORDS) knownWords.set(db, (known = new Set()));
  for (const word of words) {
    if (!known.has(word)) db.stage('INSERT OR IGNORE INTO words VALUES (?)', word);
    known.add(word);
  }
}

export function addToIndex(db: Database, id: number, url: string, indexed: IndexedPage): void {
  db.stage(
    'INSERT INTO search (rowid, title, text) VALUES (?, ?, ?)',
    id,
    indexed.title,
    indexed.text,
  );
  db.stage('INSERT INTO search_titles (rowid, title) VALUES (?, ?)', id, indexed.title);
  for (const [at, columns] of indexed.sections.entries()) {
    db.stage(
      'INSERT INTO search_sections (rowid, heading, text, defines, lists, uses) VALUES (?, ?, ?, ?, ?, ?)',
      firstRowOf(id) + at,
      ...columns,
    );
  }
  putWords(db, indexed.words);
  const labels = indexed.labels.map(([target, hash, text]) => {
    const known = db.get<{ id: number }>(
      'SELECT id FROM labels WHERE target = ? AND hash = ?',
      target,
      hash,
    );
    if (known) {
      db.stage('UPDATE labels SET uses = uses + 1 WHERE id = ?', known.id);
      return known.id;
    }
    const label = db.stage('INSERT INTO labels (target, hash) VALUES (?, ?)', target, hash);
    return db.stage('INSERT INTO search_labels (rowid, text) VALUES (?, ?)', label, text);
  });
  db.stage(
    'INSERT INTO entries (id, target, labels, places) VALUES (?, ?, ?, ?)',
    id,
    targetKey(url),
    JSON.stringify(labels),
    deflateSync(JSON.stringify(indexed.places)),
  );
}

export function removeFromIndex(db: Database, id: number): void {
  const own = 'SELECT value FROM entries, json_each(labels) WHERE entries.id = ?';
  db.stage(`UPDATE labels SET uses = uses - 1 WHERE id IN (${own})`, id);
  for (const label of db.all<{ id: number }>(
    `DELETE FROM labels WHERE uses = 0 AND id IN (${own}) RETURNING id`,
    id,
  )) {
    db.stage('DELETE FROM search_labels WHERE rowid = ?', label.id);
  }
  for (const at of placesOf(db, id).keys())
    db.stage('DELETE FROM search_sections WHERE rowid = ?', firstRowOf(id) + at);
  for (const table of ['search', 'search_titles', 'entries'])
    db.stage(`DELETE FROM ${table} WHERE rowid = ?`, id);
}

export function placesOf(db: Database, id: number): Place[] {
  const packed = db.value<Uint8Array>('SELECT places FROM entries WHERE id = ?', id);
  return packed ? (JSON.parse(inflateSync(packed).toString()) as Place[]) : [];
}

const firstRowOf = (id: number): number => id * 2 ** SECTION_BITS;
