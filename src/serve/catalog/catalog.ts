import { unescape } from 'node:querystring';
import { domainToUnicode } from 'node:url';
import { openDerived, type DerivedFormat, type Opening } from '../../analysis/derived.js';
import type { Database } from '../../store/database.js';
import { changeMark } from '../../store/read-only.js';
import { IS_READ_SITEMAP } from '../../store/roles.js';
import { IS_MALFORMED, LAST_FAILURE, LATER_FAILURE } from '../../store/status.js';

/** The table `tallies` keeps a running count of URLs for each combination of these columns. */
const TALLIED = ['kind', 'outcome', 'failure', 'depth', 'isSaved', 'isUnlinked'];
const talliedOf = (row: 'old' | 'new'): string => TALLIED.map((name) => `${row}.${name}`).join();

const COUNT_IN = `
  INSERT INTO tallies VALUES (${talliedOf('new')}, 1, max(new.bytes, 0))
    ON CONFLICT DO UPDATE SET urls = urls + 1, bytes = bytes + excluded.bytes;
  INSERT INTO seconds SELECT new.at / 1000, 1 WHERE new.at > 0
    ON CONFLICT DO UPDATE SET urls = urls + 1;`;

/** Holds for a URL that failed or answers with an error, and for one whose last revisit did. */
export const IS_BAD = `(kind IN ('error', 'failed') OR failure != '')`;

/**
 * browse.db: the indexes that would slow a crawl if crawl.db had them. It is apart from library.db
 * so that it stays current while a long analysis holds that file's write lock.
 */
export const CATALOG_FORMAT: DerivedFormat = {
  name: 'browse.db',
  urlTable: 'entries',
  keptNotes: [],
  pragmas: 'PRAGMA cache_size = -64000; PRAGMA temp_store = MEMORY',
  applicationId: 0x72786362, // "rxcb"
  migrations: [
    // Nothing of format 1 is kept, since all can be worked out again.
    '',
    `
    ${['entries', 'tallies', 'seconds', 'backlinks', 'notes'].map((table) => `DROP TABLE IF EXISTS ${table};`).join(' ')}

    -- No column is NULL, so that each can be paged through by comparison: unknown is -1 or ''.
    CREATE TABLE entries (
      id         INTEGER PRIMARY KEY,
      url        TEXT NOT NULL,
      kind       TEXT NOT NULL,
      outcome    TEXT NOT NULL,
      failure    TEXT NOT NULL,
      type       TEXT NOT NULL,
      depth      INTEGER NOT NULL,
      bytes      INTEGER NOT NULL,
      elapsed    INTEGER NOT NULL,
      at         INTEGER NOT NULL,
      isSaved    INTEGER NOT NULL,
      isUnlinked INTEGER NOT NULL
    );
    CREATE INDEX entries_url ON entries (url);
    CREATE INDEX entries_outcome ON entries (outcome);
    CREATE INDEX entries_type ON entries (type);
    CREATE INDEX entries_depth ON entries (depth);
    CREATE INDEX entries_bytes ON entries (bytes);
    CREATE INDEX entries_elapsed ON entries (elapsed);
    CREATE INDEX entries_at ON entries (at);
    CREATE INDEX entries_broken ON entries (id) WHERE ${IS_BAD};

    CREATE TABLE tallies (
      kind TEXT, outcome TEXT, failure TEXT, depth INTEGER, isSaved INTEGER, isUnlinked INTEGER,
      urls INTEGER, bytes INTEGER, PRIMARY KEY (${TALLIED.join()})
    ) WITHOUT ROWID;
    CREATE TABLE seconds (second INTEGER PRIMARY KEY, urls INTEGER);
    CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN ${COUNT_IN} END;
    CREATE TRIGGER entry_changed AFTER UPDATE ON entries BEGIN
      UPDATE tallies SET urls = urls - 1, bytes = bytes - max(old.bytes, 0)
        WHERE (${TALLIED.join()}) = (${talliedOf('old')});
      UPDATE seconds SET urls = urls - 1 WHERE old.at > 0 AND second = old.at / 1000;
      ${COUNT_IN}
    END;

    -- A reverse link index is an inverted index: a page is a document, and its targets are words.
    CREATE VIRTUAL TABLE backlinks USING fts5 (
      targets, content = '', contentless_delete = 1, detail = none, tokenize = ascii
    );

    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    `,
    `
    -- The id of the URL that it redirects or forwards to, or 0. All rows are copied again to fill it.
    ALTER TABLE entries ADD COLUMN target INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX entries_target ON entries (target) WHERE target > 0;
    DELETE FROM notes WHERE name = 'listed';
    `,
  ],
};

type Kind = 'ok' | 'redirect' | 'error' | 'failed' | 'skipped' | 'queued' | 'sitemap';

export interface UrlRow {
  readonly id: number;
  readonly url: string;
  readonly kind: Kind;
  /** The status, the kind of failure, the reason for a skip, or `queued`. */
  readonly outcome: string;
  /** How its last visit failed, if the copy of an earlier one is kept. Else empty. */
  readonly failure: string;
  readonly type: string;
  readonly depth: number;
  readonly bytes: number;
  readonly elapsed: number;
  readonly at: number;
}

/** A `UrlRow`, for `FROM crawl.urls`. The crawl keeps a 404 when a 500 follows it, but the views show the latest. */
export const URL_ROW_COLUMNS = `urls.id, urls.url,
  CASE WHEN ${IS_READ_SITEMAP} THEN 'sitemap' WHEN ${IS_MALFORMED} THEN 'failed' WHEN state != 'fetched' THEN state
    WHEN status >= 400 THEN 'error' WHEN status >= 300 THEN 'redirect' ELSE 'ok' END AS kind,
  coalesce(CASE state WHEN 'fetched' THEN coalesce(iif(status >= 400, ${LATER_FAILURE}, NULL), CAST(status AS TEXT))
    WHEN 'failed' THEN error_kind
    WHEN 'skipped' THEN reason END, state) AS outcome,
  iif(${IS_READ_SITEMAP}, '', coalesce(${LAST_FAILURE}, '')) AS failure,
  coalesce(content_type, '') AS type, depth, coalesce(bytes, -1) AS bytes,
  coalesce(elapsed_ms, -1) AS elapsed, CAST(coalesce(fetched_at, -1) AS INTEGER) AS at`;

/** A mark that changes whenever the crawl is written to. */
export const crawlVersion = (db: Database): string => changeMark(db, 'crawl');

/** A URL as people read it, in one letter case. Outside ASCII, its path is percent-encoded and its host is Punycode. */
export const readable = (url: string): string =>
  unescape(url.replace(/\bxn--[a-z\d-]+/g, (label) => domainToUnicode(label) || label))
    .normalize('NFC')
    .toLowerCase()
    .replaceAll('ς', 'σ');

export function openCatalog(dir: string, opening?: Opening): Database {
  const db = openDerived(dir, CATALOG_FORMAT, opening);
  db.define('readable', readable);
  return db;
}
