import { clutterOf } from '../store/corpus.js';
import type { Database } from '../store/database.js';
import { openDerived, type DerivedFormat, type Opening } from './derived.js';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { ContentBlock } from '../text/main-text/markdown/blocks.js';

/**
 * library.db, as docs/reference/folder.md describes it: what is worked out from the saved pages. It is a file
 * of its own so that it can be written while a crawl holds crawl.db.
 *
 * `markdown` has each page's blocks, and `documents.facts` what an audit needs. The tables `search…` are FTS5
 * indexes, whose sections, link texts and vocabulary are in `entries`, `labels` and `words`.
 */
export const LIBRARY_FORMAT: DerivedFormat = {
  name: 'library.db',
  urlTable: 'documents',
  keptNotes: ['model', 'model-hash'],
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
    `
    ALTER TABLE documents ADD COLUMN sketch BLOB;
    ALTER TABLE documents ADD COLUMN is_grouped INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE documents ADD COLUMN is_unread INTEGER NOT NULL DEFAULT 0;
    UPDATE documents SET is_unread = 1 WHERE problem GLOB 'E[A-Z]*: *';
    CREATE INDEX documents_ungrouped ON documents (id) WHERE NOT is_grouped;
    CREATE INDEX documents_unread ON documents (id) WHERE is_unread;
    ALTER TABLE texts ADD COLUMN metadata TEXT;
    CREATE TABLE markdown (id INTEGER PRIMARY KEY, blocks BLOB NOT NULL);

    CREATE TABLE entries (
      id INTEGER PRIMARY KEY, target INTEGER NOT NULL, labels TEXT NOT NULL, places BLOB NOT NULL
    );
    CREATE INDEX entries_target ON entries (target);
    CREATE TABLE labels (
      id INTEGER PRIMARY KEY, target INTEGER NOT NULL, hash INTEGER NOT NULL,
      uses INTEGER NOT NULL DEFAULT 1, UNIQUE (target, hash)
    );
    CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE VIRTUAL TABLE search_sections USING fts5 (
      heading, text, defines, lists, uses,
      content = '', contentless_delete = 1, tokenize = "porter ascii tokenchars '+#'"
    );
    CREATE VIRTUAL TABLE search_labels USING fts5 (
      text, content = '', contentless_delete = 1, tokenize = "porter ascii tokenchars '+#'"
    );
    `,
    `
    ALTER TABLE documents ADD COLUMN standing INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE documents ADD COLUMN facts TEXT;
    CREATE INDEX documents_copies
      ON documents (hash, standing, (length(url) + 10000 * (length(url) - length(replace(url, '=', '')))));
    `,
  ],
};

/** A page's claim to be the original among its duplicates, best first. A hidden one says `noindex`. */
export const Standing = { canonical: 0, silent: 1, namesAnother: 2, hidden: 3 } as const;

/** SQL for the order of those claims among the rows of `documents`, under that name or another. */
export const originalsFirst = (table = 'documents'): string =>
  `${table}.standing, ${clutterOf(`${table}.url`)}, ${table}.id`;

/** `is_unread` of a page whose file could not be read. For one that was too slow, each try adds 1 to this. */
export const UNREAD_FILE = 1;

export const openLibrary = (dir: string, opening?: Opening): Database =>
  openDerived(dir, LIBRARY_FORMAT, opening);

/** A page's Markdown as the library keeps it, so that no export parses the page again. */
export function packBlocks(blocks: readonly ContentBlock[]): Uint8Array {
  // A block's plain text is needed only if it names a section, so that of the others is dropped.
  const slim = blocks.map((block) =>
    (block.heading ?? block.term) ? block : { ...block, text: '' },
  );
  return deflateRawSync(JSON.stringify(slim), { level: 2 });
}

export const unpackBlocks = (packed: Uint8Array): ContentBlock[] =>
  JSON.parse(inflateRawSync(packed).toString()) as ContentBlock[];
