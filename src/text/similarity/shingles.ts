import { LRUCache } from 'lru-cache';
import { tokensOf } from '../tokens.js';
import { UsageError } from '../../errors.js';

/**
 * The different runs of three words in a text, as 52-bit hashes in rising order. Two texts are
 * "near" if the cosine of their shingles reaches a threshold.
 */
export type Shingles = Float64Array;

/** Spreads every bit of a 32-bit number over all of them. */
export function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** The hash of each run of three words, repeats included. One or two words make one run. */
export function runsOf(tokens: readonly string[]): Float64Array {
  const runs = new Float64Array(Math.max(tokens.length - 2, Math.min(tokens.length, 1)));
  let [lowOfOne, lowOfTwo, highOfOne, highOfTwo] = [0, 0, 0, 0];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    let low = 0x811c9dc5 | 0;
    let high = 0x2545f491;
    for (let index = 0; index < token.length; index++) {
      const code = token.charCodeAt(index);
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ (high >>> 13) ^ code, 0x5bd1e995);
    }
    runs[Math.max(at - 2, 0)] =
      (scramble(highOfTwo ^ high) >>> 12) * 2 ** 32 + scramble(lowOfTwo ^ low);
    lowOfTwo = scramble(lowOfOne ^ low) | 0;
    highOfTwo = scramble(highOfOne ^ high) | 0;
    lowOfOne = scramble(low) | 0;
    highOfOne = scramble(high) | 0;
  }
  return runs;
}

/** A 52-bit hash of a text, which a number holds exactly. */
export const hashOf = (text: string): number => runsOf([text])[0]!;

export const shinglesOf = (text: string): Shingles => distinctRuns(runsOf(tokensOf(text)));

/** Drops the repeated hashes. It sorts and overwrites `runs` as it does so. */
export function distinctRuns(runs: Float64Array): Shingles {
  runs.sort();
  let size = 0;
  for (let at = 0; at < runs.length; at++) if (runs[at] !== runs[at + 1]) runs[size++] = runs[at]!;
  return runs.slice(0, size);
}

export function overlap(a: Shingles, b: Shingles): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const x = a[i]!;
    const y = b[j]!;
    if (x === y) shared++;
    if (x <= y) i++;
    if (x >= y) j++;
  }
  return shared;
}

export const cosine = (a: Shingles, b: Shingles): number =>
  overlap(a, b) / Math.sqrt(a.length * b.length);

const CACHE_BYTES = 96 * 2 ** 20;

/** Gives a text's shingles by id, and keeps those lately used. */
export function cachedShingles(textOf: (id: number) => string): (id: number) => Shingles {
  const cache = new LRUCache<number, Shingles>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (shingles) => shingles.byteLength + 256,
    memoMethod: (id) => shinglesOf(textOf(id)),
  });
  return (id) => cache.get(id) ?? cache.memo(id);
}

export const DEFAULT_THRESHOLD = 0.9;

/** Below this, the signatures miss more than one pair in a hundred. */
const LOWEST = 0.5;

export function checkedThreshold(given: number | string): number {
  const threshold = Number(given);
  if (threshold >= LOWEST && threshold <= 1) return threshold;
  throw new UsageError(`"${given}" is not a threshold from ${LOWEST} to 1, such as 0.9`);
}
