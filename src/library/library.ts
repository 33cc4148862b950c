import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Database, readOnlyUri, type Format } from '../store/database.js';
import { readFolder } from '../store/folder.js';

/**
 * library.db, as docs/folder.md describes it: what is worked out from the saved pages. It is a file
 * of its own so that it can be written while a crawl holds crawl.db.
 */
export const LIBRARY_FORMAT: Format = {
  applicationId: 0x7278636c, // "rxcl"
  migrations: [
    `
    CREATE TABLE documents (
      id           INTEGER PRIMARY KEY,
      url          TEXT NOT NULL,
      title        TEXT NOT NULL,
      description  TEXT NOT NULL,
      language     TEXT NOT NULL,
      problem      TEXT,
      hash         TEXT,
      signature    BLOB,
      duplicate_of INTEGER,
      category     TEXT,
      confidence   REAL
    );
    CREATE INDEX documents_url ON documents (url);
    CREATE INDEX documents_duplicates ON documents (duplicate_of) WHERE duplicate_of IS NOT NULL;
    CREATE INDEX documents_category ON documents (category);

    CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);

    CREATE VIRTUAL TABLE search USING fts5 (
      title, text, content = '', contentless_delete = 1, tokenize = "porter ascii tokenchars '+#'"
    );
    CREATE VIRTUAL TABLE search_titles USING fts5 (
      title, content = '', contentless_delete = 1, tokenize = "porter ascii tokenchars '+#'"
    );

    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    `,
  ],
};

export const openLibrary = (dir: string): Database =>
  openDerived(dir, 'library.db', LIBRARY_FORMAT);

/** Opens a file beside crawl.db, making it if need be, with crawl.db attached read-only as `crawl`. */
export function openDerived(dir: string, name: string, format: Format): Database {
  // Refuses a folder that holds no crawl, or one of a newer format.
  readFolder(dir, () => undefined);
  const db = new Database(join(dir, name), { wait: 120_000 });
  try {
    db.migrate(format);
    db.get('ATTACH ? AS crawl', readOnlyUri(pathToFileURL(resolve(dir, 'crawl.db'))));
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
