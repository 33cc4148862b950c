import type { Steps } from '../../interruption.js';
import { NearIndex, type BandedText } from './near-index.js';
import { overlap, type Shingles } from './shingles.js';

/** Texts of which every two are near. */
export interface Group {
  readonly ids: readonly number[];
  /** That of the least similar two or, for a group that holds a block, a floor under it. */
  readonly similarity: number;
}

type ShinglesOf = (id: number) => Shingles;

/** Fewer texts than this are cheap to compare in pairs. */
const SMALLEST = 64;

/**
 * Finds blocks: large groups whose texts are all so near one centre that every two must be near each
 * other. That saves comparing their pairs, which takes quadratic time. No text is in two blocks.
 */
export function* blocksOf(
  texts: readonly BandedText[],
  threshold: number,
  shinglesOf: ShinglesOf,
): Steps<Group[]> {
  const blocks: Group[] = [];
  for (let rest of yield* familiesOf(texts, threshold, shinglesOf)) {
    while (rest.length >= SMALLEST) {
      const [block] = centresOf(rest, shinglesOf)
        .map((centre) => blockAround(centre, rest, threshold, shinglesOf))
        .sort((a, b) => b.ids.length - a.ids.length || b.similarity - a.similarity);
      if (!block || block.ids.length < SMALLEST) break;
      blocks.push(block);
      const taken = new Set(block.ids);
      rest = rest.filter((id) => !taken.has(id));
      yield;
    }
  }
  return blocks;
}

/** Each original with its copies. Originals that have a copy in common are one family. */
function* familiesOf(
  texts: readonly BandedText[],
  threshold: number,
  shinglesOf: ShinglesOf,
): Steps<Set<number[]>> {
  const originals = new NearIndex(threshold, shinglesOf);
  const families = new Map<number, number[]>();
  for (const text of texts) {
    const near = new Set(Array.from(originals.matches(text), ({ id }) => families.get(id)!));
    if (near.size === 0) originals.add(text);
    const [largest = [], ...others] = [...near].sort((a, b) => b.length - a.length);
    for (const id of [...others.flat(), text.id]) {
      largest.push(id);
      families.set(id, largest);
    }
    yield;
  }
  return new Set(families.values());
}

/**
 * Two centres to try: the shingles that most of a sample have, which suits texts that each differ in their own way,
 * and those that nearly all have, which suits texts that come in a few variants.
 */
function centresOf(ids: readonly number[], shinglesOf: ShinglesOf): Shingles[] {
  const counts = new Map<number, number>();
  // The sample is taken in steps of the golden ratio, since even steps could follow a pattern in the ids.
  for (let step = 0; step < SMALLEST; step++) {
    const id = ids[Math.floor(((step * 0.618034) % 1) * ids.length)]!;
    for (const shingle of shinglesOf(id)) counts.set(shingle, (counts.get(shingle) ?? 0) + 1);
  }
  const all = Float64Array.from(counts.keys()).sort();
  return [0.5, 0.85].map((share) =>
    all.filter((shingle) => counts.get(shingle)! > share * SMALLEST),
  );
}

/**
 * Two texts share at least the centre less what each lacks of it. So if a text's score is
 * (centre − 2 × lacking) / size, the cosine of two is at least the geometric mean of their scores.
 */
function blockAround(
  centre: Shingles,
  family: readonly number[],
  threshold: number,
  shinglesOf: ShinglesOf,
): Group {
  const ids: number[] = [];
  let [lowest, second] = [1, 1];
  for (const id of family) {
    const shingles = shinglesOf(id);
    const score = (2 * overlap(centre, shingles) - centre.length) / shingles.length;
    if (score < threshold) continue;
    ids.push(id);
    [lowest, second] = [Math.min(lowest, score), Math.min(second, Math.max(lowest, score))];
  }
  return { ids, similarity: Math.max(threshold, Math.sqrt(lowest * second)) };
}
