import type { Shingles } from './shingles.js';

/**
 * How many shingles a text has, then a bitmap in which each of them has flipped one bit. What two
 * texts share cancels out, so their bitmaps differ in no more bits than the texts do in shingles.
 * That rules out most pairs that are not near in a few steps, and never one that is.
 */
export type Sketch = Int32Array;

/** Bits for each shingle in which a near text may differ. With fewer, too many of them collide. */
const BITS_A_DIFFERENCE = 8;

export function sketchOf(shingles: Shingles, threshold: number): Sketch {
  const wanted = (BITS_A_DIFFERENCE * 2 * (1 - threshold) * shingles.length) / 32;
  // A power of two, so that a longer bitmap can be folded onto a shorter one.
  const words = 2 ** Math.ceil(Math.log2(Math.max(wanted, 2)));
  const sketch = new Int32Array(1 + words);
  sketch[0] = shingles.length;
  for (const shingle of shingles) sketch[1 + ((shingle >>> 5) & (words - 1))]! ^= 1 << shingle;
  return sketch;
}

/** False only if the cosine of the two texts is under the threshold. */
export function mayReach(a: Sketch, b: Sketch, threshold: number): boolean {
  const size = a[0]!;
  const otherSize = b[0]!;
  // The half keeps rounding from dropping a pair that is exactly at the threshold.
  let spare = Math.floor(size + otherSize - 2 * threshold * Math.sqrt(size * otherSize) + 0.5);
  if (Math.abs(size - otherSize) > spare) return false;
  if (a.length !== b.length) return mayReach(folded(a, b.length), folded(b, a.length), threshold);
  for (let at = 1, end = a.length; at < end && spare >= 0; at++) {
    // This counts the bits that differ. JavaScript has no instruction for it.
    let bits = a[at]! ^ b[at]!;
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    spare -= Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return spare >= 0;
}

/** A folded sketch is kept, since a text whose size is near a power of two is compared with many shorter sketches. */
const halves = new WeakMap<Sketch, Sketch>();

function folded(sketch: Sketch, length: number): Sketch {
  if (sketch.length <= length) return sketch;
  let half = halves.get(sketch);
  if (!half) {
    const words = (sketch.length - 1) / 2;
    half = sketch
      .slice(0, 1 + words)
      .map((bits, at) => (at > 0 ? bits ^ sketch[at + words]! : bits));
    halves.set(sketch, half);
  }
  return folded(half, length);
}
