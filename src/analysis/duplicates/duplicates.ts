import { groupBy } from '../../group-by.js';
import type { Steps } from '../../interruption.js';
import type { Database } from '../../store/database.js';
import { groupsOf } from '../../text/similarity/groups.js';
import { copiesIn, corpusOf } from './corpus.js';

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
