// What is known of how often a page changes. Changes are taken to come at random (Poisson), and
// every curve here has one value for each of PERIODS.

export const DAY = 86_400_000;

/** Mean times between changes, from 272 years down to a quarter of a second, each half the last. */
export const PERIODS = Array.from({ length: 36 }, (_, i) => 250 * 2 ** (35 - i));
const LOG_PERIODS = PERIODS.map(Math.log);

/** The share of a site's pages that has each period. */
export type Prior = readonly number[];

/** How well each period explains what a page has shown, up to a common factor. */
export type Likelihood = readonly number[];

export const NO_EVIDENCE: Likelihood = PERIODS.map(() => 1);

/** Centred on a day, with tails so heavy that a visit or two can establish seconds or years. */
export const DEFAULT_PRIOR: Prior = normalised(
  PERIODS.map((period) => 1 / (1 + (Math.log(period / DAY) / 4) ** 2) ** 2),
);

/** A date younger than this tells more often of a generated page or a deploy than of an edit. */
const MIN_INFORMATIVE_AGE = 600_000;

export function normalised(weights: readonly number[]): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

export function dot(a: readonly number[], b: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

/** What it says that a page claims to have last changed `age` ago. */
export function fromAge(age: number): Likelihood {
  if (!(age > 0 && age < Infinity)) return NO_EVIDENCE;
  const doubt = 0.001 + MIN_INFORMATIVE_AGE / age;
  // The root halves the weight of the claim against that of a visit.
  return PERIODS.map((period) => doubt + Math.sqrt((age / period) * Math.exp(-age / period)));
}

/** The geometric mean of the posterior: the plain mean would follow the grid's far end. */
export function typicalPeriod(known: Likelihood, prior: Prior): number {
  let sum = 0;
  for (let i = 0; i < PERIODS.length; i++) sum += known[i]! * prior[i]! * LOG_PERIODS[i]!;
  return Math.exp(sum / dot(known, prior));
}

// The stored form: a version byte, then for each period two bytes, high first, that say how far its
// logarithm lies below the best. A change to PERIODS or STEP needs a new version.
const VERSION = 1;
const STEP = 1 / 2048;
const STORED_BYTES = 1 + 2 * PERIODS.length;
const HIGH = Array.from({ length: 256 }, (_, byte) => Math.exp(-byte * 256 * STEP));
const LOW = Array.from({ length: 256 }, (_, byte) => Math.exp(-byte * STEP));

export function encode(known: Likelihood): Uint8Array {
  const best = known.reduce((a, b) => Math.max(a, b));
  const bytes = new Uint8Array(STORED_BYTES);
  bytes[0] = VERSION;
  for (let i = 0; i < known.length; i++) {
    const steps = Math.min(0xffff, Math.round(Math.log(best / known[i]!) / STEP));
    bytes[1 + 2 * i] = steps >> 8;
    bytes[2 + 2 * i] = steps & 0xff;
  }
  return bytes;
}

/** Bytes of another version count as no evidence: the page's rate is then learned again. */
export function decode(bytes: Uint8Array): Likelihood {
  if (bytes[0] !== VERSION || bytes.length !== STORED_BYTES) return NO_EVIDENCE;
  const known = PERIODS.slice();
  for (let i = 0; i < known.length; i++) {
    known[i] = HIGH[bytes[1 + 2 * i]!]! * LOW[bytes[2 + 2 * i]!]!;
  }
  return known;
}
