import type { Steps } from '../../interruption.js';
import { sharedBanding } from './bands.js';
import { NearIndex, type Entry } from './near-index.js';
import { cachedShingles } from './shingles.js';

/** Texts that need not fit in memory, no two with the same hash. */
export interface Corpus {
  /** An upper bound on the number of texts. */
  readonly most: number;
  /** By rising id. */
  signatures(): Iterable<{ readonly id: number; readonly signature: Uint8Array }>;
  readonly textOf: (id: number) => string;
}

/** The texts that share a band with another, by rising id. */
export function* entriesOf(corpus: Corpus, threshold: number): Generator<Entry> {
  const keysOf = sharedBanding(threshold, corpus.signatures(), corpus.most);
  for (const { id, signature } of corpus.signatures()) {
    const keys = keysOf(signature);
    if (keys.some((key) => key !== undefined)) yield { id, signature, keys };
  }
}

/** The first original that a text is near. With none, the text joins the originals. */
export function originalOf(entry: Entry, originals: NearIndex): number | undefined {
  const [match] = originals.matches(entry);
  if (!match) originals.add(entry);
  return match?.id;
}

/** For each text that is a near copy, its original. */
export function* originalsOf(corpus: Corpus, threshold: number): Steps<Map<number, number>> {
  const originals = new NearIndex(threshold, cachedShingles(corpus.textOf));
  const found = new Map<number, number>();
  for (const entry of entriesOf(corpus, threshold)) {
    const original = originalOf(entry, originals);
    if (original !== undefined) found.set(entry.id, original);
    yield;
  }
  return found;
}
