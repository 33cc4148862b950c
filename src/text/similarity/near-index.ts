import { mayBeNear, type Keys } from './bands.js';
import { Crowd } from './crowd.js';
import { cosine, type Shingles } from './shingles.js';

export interface Entry {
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

  add({ id, signature, keys }: Entry): void {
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
  *matches(entry: Entry): Generator<Match> {
    for (const id of Float64Array.from(this.candidates(entry)).sort()) {
      if (!mayBeNear(entry.signature, this.signatures.get(id)!, this.threshold)) continue;
      const similarity = cosine(this.shinglesOf(entry.id), this.shinglesOf(id));
      if (similarity >= this.threshold) yield { id, similarity };
    }
  }

  private candidates({ id, keys }: Entry): Set<number> {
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
