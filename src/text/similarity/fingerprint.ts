import { createHash } from 'node:crypto';
import { tokensOf } from '../tokens.js';
import { distinctRuns, runsOf, scramble, type Shingles } from './shingles.js';

/** A signature has this many places, of two bytes each. */
export const PLACES = 160;

export interface Fingerprint {
  /** The same for texts of the same words, whatever their case, spacing and punctuation. */
  readonly hash: string;
  /** A MinHash. The share of places in which two signatures agree estimates the Jaccard similarity of the texts. */
  readonly signature: Uint8Array;
  readonly shingles: Shingles;
}

/** Undefined for a text with no words. */
export function fingerprintOf(text: string): Fingerprint | undefined {
  const tokens = tokensOf(text);
  if (tokens.length === 0) return undefined;
  const hash = createHash('sha256').update(tokens.join(' ')).digest('base64url').slice(0, 22);
  const shingles = distinctRuns(runsOf(tokens));
  return { hash, signature: minHash(shingles), shingles };
}

/**
 * Each round throws every shingle at one place, which keeps the lowest of the first round to reach
 * it. So a long text costs a hash or two a shingle, where plain MinHash costs one for each place.
 * (Dahlgaard, Knudsen and Thorup, "Fast Similarity Sketching", 2017.)
 */
function minHash(shingles: Shingles): Uint8Array {
  const lowest = new Float64Array(PLACES).fill(Infinity);
  for (let round = 0, empty = PLACES; empty > 0; round++) {
    const salt = scramble(round + 1);
    for (const shingle of shingles) {
      const draw = scramble(shingle ^ salt);
      const place = draw % PLACES;
      const rank = round * 2 ** 32 + scramble(draw ^ (shingle / 2 ** 32));
      if (lowest[place] === Infinity) empty--;
      if (rank < lowest[place]!) lowest[place] = rank;
    }
  }
  const signature = new Uint8Array(PLACES * 2);
  lowest.forEach((rank, place) => {
    signature[place * 2] = rank;
    signature[place * 2 + 1] = rank >>> 8;
  });
  return signature;
}
