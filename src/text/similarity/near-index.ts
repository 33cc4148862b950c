import { mayBeNear, sharedBanding, type Keys } from './bands.js';
import { Crowd } from './crowd.js';
import { cachedShingles, cosine, type Shingles } from './shingles.js';
import type { Steps } from '../../interruption.js';

export interface BandedText {
  readonly id: number;
  readonly signature: Uint8Array;
  readonly keys: Keys;
}

export interface Match {
  readonly id: number;
  readonly similarity: number;
}

/** A bucket that outgrows this is emptied into the `Crowd`. It then stays empty, as the sign that its texts are there. */
const BUCKET_SIZE = 32;

/** Finds the texts that are near a given one: candidates by signature, then the exact cosine. */
export class NearIndex {
  private readonly bands: Map<number, number[]>[] = [];
  private readonly signatures = new Map<number, Uint8Array>();
  private crowd: Crowd | undefined;

  constructor(
    private readonly threshold: number,
    private readonly shinglesOf: (id: number) => Shingles,
  ) {}

  add({ id, signature, keys }: BandedText): void {
    this.signatures.set(id, signature);
    for (const [band, key] of keys.entries()) {
      if (key === undefined) continue;
      const buckets = (this.bands[band] ??= new Map());
      const bucket = buckets.get(key);
      if (!bucket) buckets.set(key, [id]);
      else if (bucket.length > 0 && bucket.length < BUCKET_SIZE) bucket.push(id);
      else {
        const crowd = (this.crowd ??= new Crowd(this.threshold));
        for (const moved of [...bucket.splice(0), id]) {
          if (!crowd.has(moved)) crowd.add(moved, this.shinglesOf(moved));
        }
      }
    }
  }

  /** Lowest id first. Each cosine is worked out only when its turn comes. */
  *matches(text: BandedText): Generator<Match> {
    for (const id of Float64Array.from(this.candidates(text)).sort()) {
      if (!mayBeNear(text.signature, this.signatures.get(id)!, this.threshold)) continue;
      const similarity = cosine(this.shinglesOf(text.id), this.shinglesOf(id));
      if (similarity >= this.threshold) yield { id, similarity };
    }
  }

  private candidates({ id, keys }: BandedText): Set<number> {
    const found = new Set<number>();
    let isCrowded = false;
    for (const [band, key] of keys.entries()) {
      const bucket = key === undefined ? undefined : this.bands[band]?.get(key);
      for (const other of bucket ?? []) found.add(other);
      isCrowded ||= bucket?.length === 0;
    }
    if (isCrowded && this.crowd) {
      for (const other of this.crowd.candidates(this.shinglesOf(id))) found.add(other);
    }
    return found;
  }
}

/** Texts that need not fit in memory, no two with the same hash. */
export interface Corpus {
  /** An upper bound on the number of texts. */
  readonly most: number;
  /** By rising id. */
  signatures(): Iterable<{ readonly id: number; readonly signature: Uint8Array }>;
  readonly textOf: (id: number) => string;
}

/** The texts that share a band with another, by rising id. */
export function* bandedTextsOf(corpus: Corpus, threshold: number): Generator<BandedText> {
  const keysOf = sharedBanding(threshold, corpus.signatures(), corpus.most);
  for (const { id, signature } of corpus.signatures()) {
    const keys = keysOf(signature);
    if (keys.some((key) => key !== undefined)) yield { id, signature, keys };
  }
}

/** The first original that a text is near. With none, the text joins the originals. */
export function originalOf(text: BandedText, originals: NearIndex): number | undefined {
  const [match] = originals.matches(text);
  if (!match) originals.add(text);
  return match?.id;
}

/** For each text that is a near copy, its original. */
export function* originalsOf(corpus: Corpus, threshold: number): Steps<Map<number, number>> {
  const originals = new NearIndex(threshold, cachedShingles(corpus.textOf));
  const found = new Map<number, number>();
  for (const text of bandedTextsOf(corpus, threshold)) {
    const original = originalOf(text, originals);
    if (original !== undefined) found.set(text.id, original);
    yield;
  }
  return found;
}
