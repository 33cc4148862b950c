import TinyQueue from 'tinyqueue';
import type { Steps } from '../../interruption.js';
import type { Database } from '../../store/database.js';
import { originalsOf } from '../../text/similarity/near-index.js';
import {
  cachedShingles,
  cosine,
  DEFAULT_THRESHOLD,
  type Shingles,
} from '../../text/similarity/shingles.js';
import { mayReach, type Sketch } from '../../text/similarity/sketch.js';
import { storedSketch } from '../documents.js';
import { originalsFirst } from '../library.js';
import { lineUp, sketchIn, textIn } from './duplicates.js';

/** Each changed text is compared with every sketch. Past this many changes, it is quicker to index all texts afresh. */
const MAX_CHANGES = 2000;

/** Texts that are new or changed, and the copies of those and of texts that are gone. */
const UNSETTLED = `SELECT id FROM documents WHERE NOT is_grouped
  UNION SELECT id FROM documents AS copy INDEXED BY documents_duplicates WHERE duplicate_of IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM documents WHERE id = copy.duplicate_of AND is_grouped)`;

const MARK = 'UPDATE documents SET duplicate_of = ? WHERE id = ?';

/** Points each copy's `duplicate_of` at the first original that it is near. The caller commits. */
export function* regroup(db: Database): Steps {
  db.begin();
  const unsettled = db.ids(UNSETTLED);
  if (unsettled.length === 0) return;
  const isDone = unsettled.length <= MAX_CHANGES && (yield* regroupChanged(db, unsettled));
  if (!isDone) yield* regroupAll(db);
  db.stage('UPDATE documents SET is_grouped = 1 WHERE NOT is_grouped');
}

function* regroupAll(db: Database): Steps {
  const { ids, copies, corpus } = lineUp(db);
  const places = yield* originalsOf(corpus, DEFAULT_THRESHOLD);
  for (const [place, first] of copies) places.set(place, places.get(first) ?? first);
  const originals = new Map(Array.from(places, ([copy, first]) => [ids[copy]!, ids[first]!]));
  const marked = db.all<{ id: number; original: number }>(
    'SELECT id, duplicate_of AS original FROM documents WHERE duplicate_of IS NOT NULL',
  );
  for (const { id, original } of marked) {
    if (!originals.has(id)) db.stage(MARK, null, id);
    else if (originals.get(id) === original) originals.delete(id);
  }
  for (const [id, original] of originals) db.stage(MARK, original, id);
}

interface Text {
  readonly id: number;
  /** Its place in the order of claims to be the original. */
  readonly place: number;
  readonly hash: string | null;
  /** A file without words has none, and matches by its hash alone. */
  readonly sketch: Sketch | undefined;
  readonly isChanged: boolean;
  original: number | null;
}

/**
 * Goes through the unsettled texts by their places. What becomes of one can unsettle only later ones:
 * its copies if it is no original any more, and those near it if it has become one. Returns false
 * if that spreads too far.
 */
function* regroupChanged(db: Database, unsettled: readonly number[]): Steps<boolean> {
  const shinglesOf = cachedShingles(textIn(db));
  const texts = yield* textsIn(db, shinglesOf);
  const mayBeNear = (a: Text, b: Text): boolean =>
    a.sketch && b.sketch
      ? mayReach(a.sketch, b.sketch, DEFAULT_THRESHOLD)
      : a.hash !== null && a.hash === b.hash;
  const isNear = (a: Text, b: Text): boolean =>
    mayBeNear(a, b) &&
    (a.hash === b.hash || cosine(shinglesOf(a.id), shinglesOf(b.id)) >= DEFAULT_THRESHOLD);

  const placeOf = new Map<number | null, number>(texts.map(({ id, place }) => [id, place]));
  const queued = new Set(unsettled);
  const queue = new TinyQueue(
    texts.filter(({ id }) => queued.has(id)),
    (a, b) => a.place - b.place,
  );
  for (let text = queue.pop(); text; text = queue.pop()) {
    if (queued.size > MAX_CHANGES) return false;
    const { id, place, original: before, isChanged } = text;
    const first = texts.find(
      (other) => other === text || (other.original === null && isNear(other, text)),
    );
    text.original = first === text ? null : first!.id;
    if (text.original !== before) db.stage(MARK, text.original, id);
    yield;

    const isOriginal = text.original === null;
    if (!isChanged && isOriginal === (before === null)) continue;
    for (const other of texts) {
      if (other.place <= place) continue;
      const isAffected = isOriginal
        ? (placeOf.get(other.original) ?? Infinity) > place && mayBeNear(text, other)
        : other.original === id;
      if (!isAffected || queued.has(other.id)) continue;
      queued.add(other.id);
      queue.push(other);
    }
  }
  return true;
}

/** All texts, by their places. A library of format 1 has no sketches, so those that are missing are made first. */
function* textsIn(db: Database, shinglesOf: (id: number) => Shingles): Steps<Text[]> {
  const lacking = 'SELECT id FROM documents WHERE sketch IS NULL AND signature IS NOT NULL';
  for (const id of db.ids(lacking)) {
    db.stage('UPDATE documents SET sketch = ? WHERE id = ?', storedSketch(shinglesOf(id)), id);
    yield;
  }
  const rows = db.rows<
    Pick<Text, 'id' | 'hash' | 'original'> & { sketch: Uint8Array | null; is_grouped: number }
  >(
    `SELECT id, hash, sketch, duplicate_of AS original, is_grouped FROM documents ORDER BY ${originalsFirst()}`,
  );
  return Array.from(rows, ({ id, hash, sketch, original, is_grouped }, place) => ({
    id,
    place,
    hash,
    sketch: sketch ? sketchIn(sketch) : undefined,
    isChanged: !is_grouped,
    original,
  }));
}
