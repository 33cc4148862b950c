import { PLACES } from './fingerprint.js';
import { scramble } from './shingles.js';

// Locality-sensitive hashing. A signature is cut into bands, and only texts that agree in a whole band are compared.

/** For each band of a signature, a number that stands for it; undefined if it can match nothing. */
export type Keys = readonly (number | undefined)[];

/** The least share of places in which two texts at the threshold agree, which is when one is a part of the other. */
const leastShare = (threshold: number): number => threshold ** 2;

/** Cuts signatures into the widest bands of which 998 in 1,000 pairs at the threshold share one. */
export function banding(threshold: number): (signature: Uint8Array) => number[] {
  const missRate = (width: number): number =>
    (1 - leastShare(threshold) ** width) ** Math.floor(PLACES / width);
  let width = 2;
  while (width < 16 && missRate(width + 1) <= 0.002) width++;
  return (signature) => {
    const keys: number[] = [];
    for (let start = 0; start + width <= PLACES; start += width) {
      let key = 0;
      for (let at = start * 2; at < (start + width) * 2; at += 2) {
        key = scramble(key ^ signature[at]! ^ (signature[at + 1]! << 8));
      }
      keys.push(key | 0);
    }
    return keys;
  };
}

/** Like `banding`, but leaves out each key that only one signature has. Most keys are such, so this saves much memory. */
export function sharedBanding(
  threshold: number,
  all: Iterable<{ readonly signature: Uint8Array }>,
  most: number,
): (signature: Uint8Array) => Keys {
  const keysOf = banding(threshold);
  const columns: Int32Array[] = [];
  let count = 0;
  for (const { signature } of all) {
    keysOf(signature).forEach((key, band) => {
      (columns[band] ??= new Int32Array(most))[count] = key;
    });
    count++;
  }
  const shared = columns.splice(0).map((column) => {
    const keys = column.subarray(0, count).sort();
    return new Set(keys.filter((key, at) => key === keys[at + 1] && key !== keys[at - 1]));
  });
  return (signature) =>
    keysOf(signature).map((key, band) => (shared[band]?.has(key) ? key : undefined));
}

/** False if the signatures agree in too few places, by 3.5 standard deviations, to be near. */
export function mayBeNear(a: Uint8Array, b: Uint8Array, threshold: number): boolean {
  const share = leastShare(threshold);
  let spare = PLACES * (1 - share) + 3.5 * Math.sqrt(PLACES * share * (1 - share));
  for (let at = 0; at < PLACES * 2 && spare >= 0; at += 2) {
    if (a[at] !== b[at] || a[at + 1] !== b[at + 1]) spare--;
  }
  return spare >= 0;
}
