import { runAtOnce } from '../../interruption.js';
import { Database } from '../../store/database.js';
import { noteOf, setNote } from '../../store/notes.js';
import { putDocument, type Document } from '../documents.js';
import { regroup } from '../duplicates/regroup.js';
import { LIBRARY_FORMAT } from '../library.js';
import { search, type SearchHit, type SearchOptions } from './search.js';

/** A full-text index for `indexPage` to fill. */
export interface SearchIndex {
  /** Takes the queries that `rxcrawl search` takes. */
  search(query: string, options?: Pick<SearchOptions, 'limit' | 'exact'>): SearchHit[];
  close(): void;
  /** @internal */
  put(url: string, document: Document, noindex: boolean): void;
}

/** Opens an index in a SQLite file, which is made if need be. Without a path it lives in memory. */
export function searchIndex(path = ':memory:'): SearchIndex {
  const db = new Database(path);
  db.migrate(LIBRARY_FORMAT);
  return {
    put(url, document, noindex) {
      const known = db.value<number>('SELECT id FROM documents WHERE url = ?', url);
      const id = known ?? 1 + (db.value<number>('SELECT max(id) FROM documents') ?? 0);
      putDocument(db, { id, url, noindex }, document);
      setNote(db, 'grouped', 'false');
      db.commit();
    },
    search(query, options) {
      if (noteOf(db, 'grouped') === 'false') {
        runAtOnce(regroup(db));
        setNote(db, 'grouped', 'true');
        db.commit();
      }
      return search(db, query, options);
    },
    close: () => db.close(),
  };
}
