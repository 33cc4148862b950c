// What is known of how often a page changes. Changes are taken to come at random (Poisson), and
// every curve here has one value for each of PERIODS.

export const DAY = 86_400_000;

/** Mean times between changes, from 272 years down to a quarter of a second, each half the last. */
const PERIODS = Array.from({ length: 36 }, (_, i) => 250 * 2 ** (35 - i));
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

/** A page takes up a new habit about once in this time, and at this share of visits besides. */
const HABIT_LIFETIME = 1500 * DAY;
const NEW_HABIT_PER_VISIT = 0.002;

/** A date younger than this tells more often of a generated page or a deploy than of an edit. */
const TELLING_AGE = 600_000;

function normalised(weights: readonly number[]): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

function dot(a: readonly number[], b: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

/** The chance of at least one change in `elapsed`, from that chance at twice the period. */
function doubled(chance: number): number {
  return chance * (2 - chance);
}

function newHabitChance(elapsed: number): number {
  return -Math.expm1(-NEW_HABIT_PER_VISIT - elapsed / HABIT_LIFETIME);
}

/** What it says that a page claims to have last changed `age` ago. */
export function fromAge(age: number): Likelihood {
  if (!(age > 0 && age < Infinity)) return NO_EVIDENCE;
  const doubt = 0.001 + TELLING_AGE / age;
  // The root halves the weight of the claim against that of a visit.
  return PERIODS.map((period) => doubt + Math.sqrt((age / period) * Math.exp(-age / period)));
}

/**
 * Adds a visit, `elapsed` after the last. "Changed" means once or more, which allows for missed
 * changes. Earlier visits count only as far as the page has kept its habit, so none counts for ever.
 */
export function afterVisit(
  known: Likelihood,
  prior: Prior,
  changed: boolean,
  elapsed: number,
): Likelihood {
  const fresh = newHabitChance(elapsed);
  const kept = (1 - fresh) / dot(known, prior);
  return PERIODS.map((period, i) => {
    const seen = changed ? -Math.expm1(-elapsed / period) : Math.exp(-elapsed / period);
    return (kept * known[i]! + fresh) * seen;
  });
}

/** The geometric mean of the posterior: the plain mean would follow the grid's far end. */
export function typicalPeriod(known: Likelihood, prior: Prior): number {
  let sum = 0;
  for (let i = 0; i < PERIODS.length; i++) sum += known[i]! * prior[i]! * LOG_PERIODS[i]!;
  return Math.exp(sum / dot(known, prior));
}

/** The fresh time, over later visits, that a unit of doubt about a visit's outcome is worth. */
const WORTH_OF_LEARNING = 15 * DAY;

/**
 * The fresh time that a fetch buys, `elapsed` after the last. What it buys at once is the posterior
 * mean of (1 - e^(-λτ))/λ - τe^(-λτ): little for a page that has hardly had time to change, or that
 * will change again at once. A copy that is known to be stale gains all the time to the next change.
 *
 * A fetch also teaches, the more as the likely rates disagree on its outcome. Without that term,
 * hourly and daily pages are visited too seldom ever to be told apart, and waste the budget.
 */
export function worthOfFetch(
  known: Likelihood,
  prior: Prior,
  elapsed: number,
  knownStale: boolean,
): number {
  const fresh = newHabitChance(elapsed);
  const kept = (1 - fresh) / dot(known, prior);
  let stale = -Math.expm1(-elapsed / PERIODS[0]!);
  let meanStale = 0;
  let meanSquare = 0;
  let lasting = 0;
  for (let i = 0; i < PERIODS.length; i++) {
    const weight = (kept * known[i]! + fresh) * prior[i]! * stale;
    meanStale += weight;
    meanSquare += weight * stale;
    lasting += weight * PERIODS[i]!;
    stale = doubled(stale);
  }
  const gain = knownStale ? lasting / meanStale : lasting - elapsed * (1 - meanStale);
  return gain + WORTH_OF_LEARNING * (meanSquare - meanStale ** 2);
}

const FITTING_ROUNDS = 10;
/** The default counts as this many pages, and keeps this share however many there are. */
const DEFAULT_PAGES = 5;
const DEFAULT_SHARE = 0.02;

/** The distribution that explains a site's pages best, by expectation-maximisation. */
export function fitPrior(pages: readonly Likelihood[]): Prior {
  const weight = DEFAULT_PAGES + DEFAULT_SHARE * pages.length;
  let prior = DEFAULT_PRIOR;
  for (let round = 0; round < FITTING_ROUNDS; round++) {
    const counts = DEFAULT_PRIOR.map((share) => share * weight);
    for (const known of pages) {
      const total = dot(known, prior);
      for (let i = 0; i < counts.length; i++) counts[i]! += (known[i]! * prior[i]!) / total;
    }
    prior = normalised(counts);
  }
  return prior;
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
