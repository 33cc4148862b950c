import { LIBRARY_FORMAT } from '../../src/analysis/library.js';
import { Database } from '../../src/store/database.js';
import { fingerprintOf } from '../../src/text/similarity/fingerprint.js';

/** A library in memory with just these texts and their fingerprints. Each has its index as its id. */
export function libraryOf(texts: readonly string[]): Database {
  const db = new Database(':memory:');
  db.migrate(LIBRARY_FORMAT);
  texts.forEach((text, id) => {
    const { hash = null, signature = null } = fingerprintOf(text) ?? {};
    db.stage(
      `INSERT INTO documents (id, url, title, description, language, hash, signature)
       VALUES (?, ?, '', '', '', ?, ?)`,
      id,
      String(id),
      hash,
      signature,
    );
    db.stage('INSERT INTO texts (id, text) VALUES (?, ?)', id, text);
  });
  return db;
}
