import { groupsOf } from '../../text/similarity/groups.js';
import type { Steps } from '../../interruption.js';
import type { Database } from '../../store/database.js';
import { copiesIn, corpusOf } from './corpus.js';

export interface DuplicateGroup {
  /** In the order in which the crawl found them. */
  readonly urls: readonly string[];
  readonly similarity: number;
}

/** Largest first. Every two pages of a group reach the threshold, so a page may be in several. */
export function* duplicateGroups(db: Database, threshold: number): Steps<DuplicateGroup[]> {
  const copies = copiesIn(db);
  const twins = new Map<number, number[]>();
  for (const [id, first] of copies) {
    if (!twins.has(first)) twins.set(first, [first]);
    twins.get(first)!.push(id);
  }
  const near = yield* groupsOf(corpusOf(db, copies), threshold);
  const grouped = new Set(near.flatMap(({ ids }) => ids));
  const exact = [...twins.keys()].filter((id) => !grouped.has(id));
  const groups = [...near, ...exact.map((id) => ({ ids: [id], similarity: 1 }))]
    .map(({ ids, similarity }) => ({
      ids: ids.flatMap((id) => twins.get(id) ?? id).sort((a, b) => a - b),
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
