import { groupBy } from '../../group-by.js';
import type { Steps } from '../../interruption.js';
import type { Database } from '../../store/database.js';
import { plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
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
  const rows = db.rows<{ id: number; first: number }>(
    `SELECT id, first FROM (
       SELECT id, min(id) OVER (PARTITION BY hash) AS first FROM documents WHERE hash IS NOT NULL
     ) WHERE id > first ORDER BY id`,
  );
  return new Map(Array.from(rows, ({ id, first }) => [id, first]));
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

export function* duplicatesText(
  groups: Iterable<DuplicateGroup>,
  threshold: number,
): Generator<string> {
  const pages = new Set<string>();
  let total = 0;
  for (const { urls, similarity } of groups) {
    // Rounded down, so that 1 is never shown for texts that differ.
    const shown = Math.floor(similarity * 1000 + 1e-9) / 1000;
    yield `${plural(urls.length, 'page')}, similarity ${shown}\n`;
    yield `${urls.map((url) => `  ${oneLine(url)}\n`).join('')}\n`;
    for (const url of urls) pages.add(url);
    total++;
  }
  yield total === 0
    ? `No two pages have a similarity of ${threshold} or more\n`
    : `${plural(pages.size, 'page')} in ${plural(total, 'group')}\n`;
}
