import { groupBy } from '../../group-by.js';
import type { Steps } from '../../interruption.js';
import type { Database } from '../../store/database.js';
import { groupsOf } from '../../text/similarity/groups.js';
import type { Corpus } from '../../text/similarity/near-index.js';

export interface DuplicateGroup {
  /** In the order in which the crawl found them. */
  readonly urls: readonly string[];
  readonly similarity: number;
}

/** The groups of near copies, largest first. Every two pages of a group reach the threshold, so a page may be in several. */
export function* duplicateGroups(db: Database, threshold: number): Steps<DuplicateGroup[]> {
  const copies = copiesIn(db);
  // Only the first of each set of exact copies is compared. The others join its groups afterwards.
  const copiesOf = groupBy(copies.keys(), (id) => copies.get(id)!);
  const near = yield* groupsOf(corpusOf(db, copies), threshold);
  const grouped = new Set(near.flatMap(({ ids }) => ids));
  const exact = [...copiesOf.keys()].filter((id) => !grouped.has(id));
  const groups = [...near, ...exact.map((id) => ({ ids: [id], similarity: 1 }))]
    .map(({ ids, similarity }) => ({
      ids: ids.flatMap((id) => [id, ...(copiesOf.get(id) ?? [])]).sort((a, b) => a - b),
      similarity,
    }))
    .sort((a, b) => b.ids.length - a.ids.length || a.ids[0]! - b.ids[0]!);
  const urls = new Map<number, string>();
  const urlOf = (id: number): string => {
    if (!urls.has(id))
      urls.set(id, db.value<string>('SELECT url FROM documents WHERE id = ?', id)!);
    return urls.get(id)!;
  };
  return groups.map(({ ids, similarity }) => ({ urls: ids.map(urlOf), similarity }));
}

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
