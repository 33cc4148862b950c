import { Database } from '../../store/database.js';

const MAX_KNOWN = 100_000;

const known = new Map<string, string>();
let stemmer: Database | undefined;

/** Terms as the index has them. SQLite is asked for each stem once, so that the two agree. */
export function stemsOf(terms: readonly string[]): string[] {
  if (known.size > MAX_KNOWN) known.clear();
  const fresh = [...new Set(terms)].filter((term) => !known.has(term));
  if (fresh.length > 0) {
    const db = (stemmer ??= openStemmer());
    db.stage('INSERT INTO words VALUES (?)', fresh.join(' '));
    const stems = db.value<string>(`SELECT group_concat(term, ' ' ORDER BY offset) FROM stems`);
    db.stage(`INSERT INTO words (words) VALUES ('delete-all')`);
    db.commit();
    for (const [at, stem] of stems!.split(' ').entries()) known.set(fresh[at]!, stem);
  }
  return terms.map((term) => known.get(term)!);
}

function openStemmer(): Database {
  const db = new Database(':memory:');
  db.exec(`CREATE VIRTUAL TABLE words USING fts5 (text, content = '', tokenize = "porter ascii tokenchars '+#'");
    CREATE VIRTUAL TABLE stems USING fts5vocab (words, instance)`);
  return db;
}
