import { groupsOf } from '../../text/similarity/groups.js';
import { originalsOf, type Corpus } from '../../text/similarity/originals.js';
import { DEFAULT_THRESHOLD } from '../../text/similarity/threshold.js';
import type { Database } from '../../store/database.js';

/** For each exact copy, by rising id, the first document with its hash. */
function copiesIn(db: Database): Map<number, number> {
  const copies = new Map<number, number>();
  const rows = db.rows<{ id: number; first: number }>(
    `SELECT id, first FROM (
       SELECT id, min(id) OVER (PARTITION BY hash) AS first FROM documents WHERE hash IS NOT NULL
     ) WHERE id > first ORDER BY id`,
  );
  for (const { id, first } of rows) copies.set(id, first);
  return copies;
}

function corpusOf(db: Database, copies: ReadonlyMap<number, number>): Corpus {
  return {
    most: db.value<number>('SELECT count(*) FROM documents') ?? 0,
    *signatures() {
      const rows = db.rows<{ id: number; signature: Uint8Array }>(
        'SELECT id, signature FROM documents WHERE signature IS NOT NULL ORDER BY id',
      );
      for (const row of rows) if (!copies.has(row.id)) yield row;
    },
    textOf: (id) => db.value<string>('SELECT text FROM texts WHERE id = ?', id) ?? '',
  };
}

/** Points each copy's `duplicate_of` at the first original that it is near. The caller commits. */
export function regroup(db: Database): void {
  db.begin();
  const copies = copiesIn(db);
  const originals = originalsOf(corpusOf(db, copies), DEFAULT_THRESHOLD);
  for (const [id, first] of copies) originals.set(id, originals.get(first) ?? first);
  const marked = db.all<{ id: number; original: number }>(
    'SELECT id, duplicate_of AS original FROM documents WHERE duplicate_of IS NOT NULL',
  );
  const update = 'UPDATE documents SET duplicate_of = ? WHERE id = ?';
  for (const { id, original } of marked) {
    if (!originals.has(id)) db.stage(update, null, id);
    else if (originals.get(id) === original) originals.delete(id);
  }
  for (const [id, original] of originals) db.stage(update, original, id);
}

export interface DuplicateGroup {
  /** In the order in which the crawl found them. */
  readonly urls: readonly string[];
  readonly similarity: number;
}

/** Largest first. Every two pages of a group reach the threshold, so a page may be in several. */
export function* duplicateGroups(db: Database, threshold: number): Generator<DuplicateGroup> {
  const copies = copiesIn(db);
  const twins = new Map<number, number[]>();
  for (const [id, first] of copies) {
    if (!twins.has(first)) twins.set(first, [first]);
    twins.get(first)!.push(id);
  }
  const near = [...groupsOf(corpusOf(db, copies), threshold)];
  const grouped = new Set(near.flatMap(({ ids }) => ids));
  const exact = [...twins.keys()].filter((id) => !grouped.has(id));
  const groups = [...near, ...exact.map((id) => ({ ids: [id], similarity: 1 }))]
    .map(({ ids, similarity }) => ({
      ids: ids.flatMap((id) => twins.get(id) ?? id).sort((a, b) => a - b),
      similarity,
    }))
    .sort((a, b) => b.ids.length - a.ids.length || a.ids[0]! - b.ids[0]!);
  for (const { ids, similarity } of groups) {
    const urls = ids.map((id) => db.value<string>('SELECT url FROM documents WHERE id = ?', id)!);
    yield { urls, similarity };
  }
}
