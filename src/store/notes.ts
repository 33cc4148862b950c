import type { Database } from './database.js';

// Both databases of a crawl folder keep named values in a table called `notes`.

export const noteOf = (db: Database, name: string): string | undefined =>
  db.value('SELECT value FROM main.notes WHERE name = ?', name);

export function setNote(db: Database, name: string, value: string): void {
  db.stage('INSERT OR REPLACE INTO main.notes (name, value) VALUES (?, ?)', name, value);
}

/** @param schema The name under which crawl.db is open. */
export const tookAssets = (db: Database, schema: 'main' | 'crawl'): boolean =>
  db.value(`SELECT value FROM ${schema}.notes WHERE name = 'assets'`) === 'true';

/** The note that holds a host's robots.txt, for a replay. */
export const robotsNote = (origin: string): string => `robots ${origin}`;
