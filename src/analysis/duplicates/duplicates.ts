import { groupBy } from '../../group-by.js';
import type { Steps } from '../../interruption.js';
import type { Database } from '../../store/database.js';
import { plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { groupsOf } from '../../text/similarity/groups.js';
import type { Corpus } from '../../text/similarity/near-index.js';
import { cachedShingles, cosine, DEFAULT_THRESHOLD } from '../../text/similarity/shingles.js';
import { mayReach, type Sketch } from '../../text/similarity/sketch.js';
import { originalsFirst } from '../library.js';

export interface DuplicateGroup {
  /** The canonical or plainest first. */
  readonly urls: readonly string[];
  readonly similarity: number;
}

/** The groups of near copies, largest first. Every two pages of a group reach the threshold, so a page may be in several. */
export function* duplicateGroups(db: Database, threshold: number): Steps<DuplicateGroup[]> {
  const { corpus, copies, ids: idAt } = lineUp(db);
  // Only the first of each set of exact copies is compared. The others join its groups afterwards.
  const copiesOf = groupBy(copies.keys(), (id) => copies.get(id)!);
  const near = yield* groupsOf(corpus, threshold);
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
      urls.set(id, db.value<string>('SELECT url FROM documents WHERE id = ?', idAt[id]!)!);
    return urls.get(id)!;
  };
  return groups.map(({ ids, similarity }) => ({ urls: ids.map(urlOf), similarity }));
}

export const sketchIn = (stored: Uint8Array): Sketch =>
  new Int32Array(Uint8Array.from(stored).buffer);

/** The ids of all the pages that are in a group with this one. */
export function duplicatesOf(db: Database, id: number): number[] {
  type Row = { id: number; hash: string; sketch: Uint8Array | null };
  const select = 'SELECT id, hash, sketch FROM documents WHERE hash NOT NULL';
  const own = db.get<Row>(`${select} AND id = ?`, id);
  if (!own) return [];
  const sketch = own.sketch && sketchIn(own.sketch);
  const shinglesOf = cachedShingles(textIn(db));
  const isNear = (other: Row): boolean =>
    !!sketch &&
    !!other.sketch &&
    mayReach(sketch, sketchIn(other.sketch), DEFAULT_THRESHOLD) &&
    cosine(shinglesOf(id), shinglesOf(other.id)) >= DEFAULT_THRESHOLD;
  const ids: number[] = [];
  for (const other of db.rows<Row>(`${select} AND id != ?`, id))
    if (other.hash === own.hash || isNear(other)) ids.push(other.id);
  return ids.sort((a, b) => a - b);
}

/** The documents, each under its place in the order of their claims to be the original. */
interface LineUp {
  readonly ids: readonly number[];
  /** For each exact copy, the first with its hash. */
  readonly copies: ReadonlyMap<number, number>;
  /** All but those copies. */
  readonly corpus: Corpus;
}

export function lineUp(db: Database): LineUp {
  const ids: number[] = [];
  const copies = new Map<number, number>();
  const rows = db.rows<{ id: number; first: number | null }>(
    `SELECT id, iif(hash IS NULL, NULL, min(place) OVER (PARTITION BY hash)) AS first FROM (
       SELECT id, hash, row_number() OVER (ORDER BY ${originalsFirst()}) - 1 AS place FROM documents
     ) ORDER BY place`,
  );
  for (const { id, first } of rows) {
    if (first !== null && first < ids.length) copies.set(ids.length, first);
    ids.push(id);
  }
  const corpus: Corpus = {
    most: ids.length,
    *signatures() {
      for (const [place, id] of ids.entries()) {
        const signature = db.value<Uint8Array>('SELECT signature FROM documents WHERE id = ?', id);
        if (signature && !copies.has(place)) yield { id: place, signature };
      }
    },
    textOf: (place) => textIn(db)(ids[place]!),
  };
  return { ids, copies, corpus };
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
