import type { Database } from './database.js';

// Both databases of a crawl folder keep their odds and ends in a table of this name.

export const noteOf = (db: Database, name: string): string | undefined =>
  db.value('SELECT value FROM main.notes WHERE name = ?', name);

export function setNote(db: Database, name: string, value: string): void {
  db.stage('INSERT OR REPLACE INTO main.notes (name, value) VALUES (?, ?)', name, value);
}
