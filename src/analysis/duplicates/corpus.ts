import type { Database } from '../../store/database.js';
import type { Corpus } from '../../text/similarity/originals.js';

/** For each exact copy, by rising id, the first document with its hash. */
export function copiesIn(db: Database): Map<number, number> {
  const copies = new Map<number, number>();
  const rows = db.rows<{ id: number; first: number }>(
    `SELECT id, first FROM (
       SELECT id, min(id) OVER (PARTITION BY hash) AS first FROM documents WHERE hash IS NOT NULL
     ) WHERE id > first ORDER BY id`,
  );
  for (const { id, first } of rows) copies.set(id, first);
  return copies;
}

export function corpusOf(db: Database, copies: ReadonlyMap<number, number>): Corpus {
  return {
    most: db.value<number>('SELECT count(*) FROM documents') ?? 0,
    *signatures() {
      const rows = db.rows<{ id: number; signature: Uint8Array }>(
        'SELECT id, signature FROM documents WHERE signature IS NOT NULL ORDER BY id',
      );
      for (const row of rows) if (!copies.has(row.id)) yield row;
    },
    textOf: textIn(db),
  };
}

export const textIn =
  (db: Database) =>
  (id: number): string =>
    db.value<string>('SELECT text FROM texts WHERE id = ?', id) ?? '';
