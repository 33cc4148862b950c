import type { Shingles } from './shingles.js';
import { mayReach, sketchOf, type Sketch } from './sketch.js';

interface Member {
  readonly id: number;
  readonly sketch: Sketch;
}

/** Texts of one size that have a shingle at the same point of their order. */
interface Posting {
  readonly size: number;
  /** How many of their shingles come from that one on. */
  readonly rest: number;
  readonly members: Member[];
}

/** A shingle with this many postings sets nothing apart, and gets no more. */
const MAX_POSTINGS = 256;
/** The most sketches that one text is compared with, so that the time stays linear. */
const MAX_TRIED = 10_000;
const SLOTS = 2 ** 22;
/** Keeps rounding from dropping a pair that is exactly at the threshold. */
const SLACK = 1e-9;

/**
 * An index for texts that are much alike, such as one form filled in a thousand ways, which bands
 * cannot tell apart. With all shingles in one order, two near texts must share one of their first
 * few. The order is newest first, so those few are what sets a text apart. Where nothing does,
 * as when each lists some of the same few items, the latest sketches are tried instead.
 * Up to `MAX_TRIED` texts, it misses no pair.
 */
export class Crowd {
  /** When a shingle was first seen. Shingles that share a slot cost time, but no pair. */
  private readonly births = new Uint32Array(SLOTS);
  private readonly postings = new Map<number, Posting[]>();
  private readonly ids = new Set<number>();
  private readonly members: Member[] = [];
  private clock = 0;

  constructor(private readonly threshold: number) {}

  has(id: number): boolean {
    return this.ids.has(id);
  }

  add(id: number, shingles: Shingles): void {
    const member = { id, sketch: sketchOf(shingles, this.threshold) };
    this.ids.add(id);
    this.members.push(member);
    const size = shingles.length;
    this.firstOf(shingles).forEach((shingle, at) => {
      const rest = size - at;
      const postings = this.postings.get(shingle);
      if (postings?.length === MAX_POSTINGS) return;
      const alike = postings?.find((other) => other.size === size && other.rest === rest);
      if (alike) alike.members.push(member);
      else if (postings) postings.push({ size, rest, members: [member] });
      else this.postings.set(shingle, [{ size, rest, members: [member] }]);
    });
  }

  /** The texts that may be near, some more than once. */
  candidates(shingles: Shingles): number[] {
    const sketch = sketchOf(shingles, this.threshold);
    const posted = new Set<Member>();
    const isComplete = this.collect(shingles, posted);
    return (isComplete ? [] : this.members.slice(-MAX_TRIED))
      .concat([...posted])
      .filter((other) => mayReach(sketch, other.sketch, this.threshold))
      .map(({ id }) => id);
  }

  /** Finds the texts that share one of the first shingles. False if it gave up, as there are too many. */
  private collect(shingles: Shingles, found: Set<Member>): boolean {
    let room = Math.min(this.members.length, MAX_TRIED) / 4;
    for (const [at, shingle] of this.firstOf(shingles).entries()) {
      const postings = this.postings.get(shingle) ?? [];
      if (postings.length === MAX_POSTINGS) return false;
      for (const { size, rest, members } of postings) {
        const best = Math.min(rest, shingles.length - at) / Math.sqrt(size * shingles.length);
        if (best + SLACK < this.threshold) continue;
        if ((room -= members.length) < 0) return false;
        for (const member of members) found.add(member);
      }
    }
    return true;
  }

  /** The newest of a text's shingles: enough of them that any near text must share one. */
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
