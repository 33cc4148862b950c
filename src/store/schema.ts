import type { Format } from './database.js';

/**
 * crawl.db, as docs/reference/folder.md describes it. A released migration is never edited: add another.
 *
 * - `identity`: the crawl's random id, by which a derived file knows its crawl.
 * - `roots`: the directories that the scope is measured from. `notes`: the last run's flags, and other state.
 * - `listings`: a sitemap's lastmod for a URL. `also`: the answers of `fetchAlso`.
 * - `hosts` and `seen`: what was learned of each host's barren URLs, and hashes of the texts that it has shown.
 * - `holders`: which pages have a record's key or digest. `records.pending` has records that are still in doubt.
 * - `urls.todo`, `counted` and `unread` are those of the frontier's `Entry`.
 */
export const CRAWL_FORMAT: Format = {
  applicationId: 0x72786372, // "rxcr"
  migrations: [
    `
    CREATE TABLE urls (
      id           INTEGER PRIMARY KEY,
      url          TEXT NOT NULL,
      key          TEXT,
      host         TEXT NOT NULL,
      depth        INTEGER NOT NULL,
      roles        INTEGER NOT NULL,
      data         TEXT,
      redirects    TEXT,
      state        TEXT NOT NULL,
      todo         TEXT,
      reason       TEXT,
      error_kind   TEXT,
      error        TEXT,
      status       INTEGER,
      content_type TEXT,
      bytes        INTEGER,
      file         TEXT,
      location     TEXT,
      noindex      INTEGER NOT NULL DEFAULT 0,
      nofollow     INTEGER NOT NULL DEFAULT 0,
      counted      INTEGER NOT NULL DEFAULT 0,
      unread       INTEGER NOT NULL DEFAULT 0,
      attempts     INTEGER NOT NULL DEFAULT 0,
      fetched_at   INTEGER,
      elapsed_ms   INTEGER,
      revision     INTEGER
    );
    CREATE UNIQUE INDEX urls_seen ON urls (coalesce(key, url));
    CREATE INDEX urls_queue ON urls (todo, host, depth) WHERE todo IS NOT NULL;
    CREATE INDEX urls_passed_over ON urls (host) WHERE (state = 'skipped' OR unread);
    CREATE INDEX urls_revision ON urls (revision) WHERE revision > 0;

    CREATE TABLE responses (
      id          INTEGER PRIMARY KEY REFERENCES urls,
      status_text TEXT NOT NULL,
      headers     TEXT NOT NULL,
      links       TEXT NOT NULL
    );

    CREATE VIEW links AS
      SELECT source.id AS source_id, source.url AS source,
             target.id AS target_id, target.url AS target, link.value < 0 AS embedded
      FROM urls AS source
      JOIN responses ON responses.id = source.id
      JOIN json_each(responses.links) AS link
      CROSS JOIN urls AS target ON target.id = abs(link.value);

    CREATE TABLE plans (
      id          INTEGER PRIMARY KEY REFERENCES urls,
      checked_at  INTEGER NOT NULL,
      interval_ms INTEGER NOT NULL,
      due_at      INTEGER NOT NULL,
      modified_at INTEGER,
      evidence    BLOB
    );
    CREATE TABLE listings (
      id          INTEGER PRIMARY KEY REFERENCES urls,
      modified_at INTEGER NOT NULL,
      is_news     INTEGER NOT NULL
    );
    CREATE TABLE visits (url_id INTEGER NOT NULL REFERENCES urls, at INTEGER NOT NULL, status INTEGER, change TEXT);
    CREATE INDEX visits_of_url ON visits (url_id);
    CREATE INDEX visits_changes ON visits (at) WHERE change != 'unchanged';
    CREATE TABLE versions (url_id INTEGER NOT NULL REFERENCES urls, at INTEGER NOT NULL, digest TEXT NOT NULL, text BLOB);
    CREATE INDEX versions_of_url ON versions (url_id);

    CREATE TABLE roots (url TEXT NOT NULL, given INTEGER NOT NULL);
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    `,
    `
    ALTER TABLE urls ADD COLUMN request TEXT;
    ALTER TABLE urls ADD COLUMN priority REAL NOT NULL DEFAULT 0;
    DROP INDEX urls_queue;
    CREATE INDEX urls_queue ON urls (todo, host, priority DESC, depth) WHERE todo IS NOT NULL;
    ALTER TABLE urls ADD COLUMN first_fetched_at INTEGER;
    UPDATE urls SET first_fetched_at = 0 WHERE id IN (SELECT url_id FROM visits);
    ALTER TABLE visits ADD COLUMN error_kind TEXT;
    ALTER TABLE visits ADD COLUMN error TEXT;
    CREATE TABLE records (id INTEGER PRIMARY KEY REFERENCES urls, fields TEXT NOT NULL);
    UPDATE urls SET todo = 'retry' WHERE state = 'failed' AND attempts = 0 AND todo IS NULL;
    -- A crawl that is older than this table has the empty id, as its derived files know of none.
    CREATE TABLE identity AS SELECT iif(EXISTS (SELECT 1 FROM urls), '', hex(randomblob(16))) AS id;
    `,
    `
    DROP INDEX urls_queue;
    CREATE INDEX urls_queue ON urls (todo, host, priority DESC, depth, (length(url) - length(replace(url, '=', ''))))
      WHERE todo IS NOT NULL;
    CREATE TABLE hosts (origin TEXT PRIMARY KEY, experience TEXT NOT NULL);
    CREATE TABLE seen (hash INTEGER PRIMARY KEY);
    CREATE INDEX urls_hidden_seeds ON urls (host) WHERE noindex AND (roles & 8 > 0);
    ALTER TABLE urls ADD COLUMN referrer TEXT;
    UPDATE urls SET referrer = first.source
      FROM (SELECT target_id, source, min(source_id) FROM links WHERE source_id < target_id GROUP BY 1) AS first
      WHERE id = target_id AND roles & 8 = 0;
    ALTER TABLE records ADD COLUMN facts TEXT;
    ALTER TABLE records ADD COLUMN repeats INTEGER;
    ALTER TABLE records ADD COLUMN pending TEXT;
    CREATE INDEX records_pending ON records (id) WHERE pending IS NOT NULL;
    CREATE TABLE holders (token TEXT NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (token, id)) WITHOUT ROWID;
    CREATE TABLE record_changes (
      id TEXT NOT NULL, url TEXT NOT NULL, key TEXT, change TEXT NOT NULL, at INTEGER NOT NULL, before TEXT, after TEXT
    );
    CREATE TABLE also (key TEXT PRIMARY KEY, answer TEXT NOT NULL);
    -- The command has always stored its flags, so a crawl without any was made by a program.
    INSERT INTO notes SELECT 'pipeline', 'own'
      WHERE EXISTS (SELECT 1 FROM urls) AND NOT EXISTS (SELECT 1 FROM notes WHERE name IN ('flags', 'pull'));
    ALTER TABLE versions ADD COLUMN title TEXT;
    CREATE INDEX versions_digest ON versions (digest);
    `,
  ],
};
