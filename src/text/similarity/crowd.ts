import type { Shingles } from './shingles.js';

/** Texts of one size that have a shingle at the same point of their order. */
interface Posting {
  readonly size: number;
  /** How many of their shingles come from that one on. */
  readonly rest: number;
  readonly ids: number[];
}

const SLOTS = 2 ** 22;
/** Keeps rounding from dropping a pair that is exactly at the threshold. */
const SLACK = 1e-9;

/**
 * An index for texts that are much alike, such as one form filled in a thousand ways, which bands
 * cannot tell apart. With all shingles in one order, two near texts must share one of their first
 * few. The order is newest first, so those few are what sets a text apart. It misses no pair.
 */
export class Crowd {
  /** When a shingle was first seen. Shingles that share a slot cost time, but no pair. */
  private readonly births = new Uint32Array(SLOTS);
  private readonly postings = new Map<number, Posting[]>();
  private readonly ids = new Set<number>();
  private clock = 0;

  constructor(private readonly threshold: number) {}

  has(id: number): boolean {
    return this.ids.has(id);
  }

  add(id: number, shingles: Shingles): void {
    this.ids.add(id);
    const size = shingles.length;
    this.firstOf(shingles).forEach((shingle, at) => {
      const rest = size - at;
      const postings = this.postings.get(shingle);
      const alike = postings?.find((other) => other.size === size && other.rest === rest);
      if (alike) alike.ids.push(id);
      else if (postings) postings.push({ size, rest, ids: [id] });
      else this.postings.set(shingle, [{ size, rest, ids: [id] }]);
    });
  }

  /** The texts that may be near, some more than once. */
  *candidates(shingles: Shingles): Generator<number> {
    for (const [at, shingle] of this.firstOf(shingles).entries()) {
      for (const { size, rest, ids } of this.postings.get(shingle) ?? []) {
        const best = Math.min(rest, shingles.length - at) / Math.sqrt(size * shingles.length);
        if (best + SLACK >= this.threshold) yield* ids;
      }
    }
  }

  private firstOf(shingles: Shingles): number[] {
    const now = ++this.clock;
    // Age and position in one number, since a typed array sorts fast only without a comparer.
    const order = shingles.map(
      (shingle, at) => (now - (this.births[shingle & (SLOTS - 1)] ||= now)) * shingles.length + at,
    );
    const count = Math.floor(shingles.length * (1 - this.threshold ** 2) + SLACK) + 1;
    return Array.from(order.sort().subarray(0, count), (key) => shingles[key % shingles.length]!);
  }
}
