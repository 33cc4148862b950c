import { groupBy } from '../../group-by.js';
import type { Trial } from './calibration.js';
import { bestOf, scorerOf } from './scorer.js';
import { selectorOf, type Variant } from './selection.js';
import { total, type Groups } from './table.js';
import { isPair, type Bag } from './terms.js';

// Hundreds of variants of naive Bayes are cross-validated as a race: each classifies the held-out
// examples in turn, and drops out as soon as it is clearly behind the best so far.

const FOLDS = 5;
const MAX_TERMS = 300_000;
const KEEPS = [30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000];
const SMOOTHINGS = [0.03, 0.1, 0.3, 1];
const FORMS = [
  { kind: 'complement', weighting: 'tf-idf' },
  { kind: 'complement', weighting: 'binary' },
  { kind: 'multinomial', weighting: 'binary' },
  { kind: 'multinomial', weighting: 'counts' },
  { kind: 'bernoulli', weighting: 'binary' },
] as const;

/** This variant is chosen unless another is clearly better. With few examples, one of hundreds would win by luck. */
const USUAL: Variant = { pairs: true, keep: MAX_TERMS, ...FORMS[0], smoothing: 0.3 };
/** The lead, in standard errors, that a variant needs over the usual one. */
const CLEAR_LEAD = 2;
/** A variant that is this many standard errors behind the leader drops out. */
const HOPELESS_LEAD = 3;
/** How many examples pass between two looks at a variant's chances. */
const LAP = 200;

interface Fold {
  readonly taught: Groups;
  readonly held: readonly { readonly bag: Bag; readonly label: number }[];
}

interface Runner {
  readonly variant: Variant;
  /** Whether it was right, for each example held out so far. */
  readonly hits: boolean[];
}

/** Chooses a variant by cross-validation, and gives its scores for the held-out examples. */
export function chooseVariant(
  groups: Groups,
  terms: readonly string[],
): { variant: Variant; trials: Trial[] } {
  const folds = foldsOf(groups).map((fold) => ({ ...fold, ...selectorOf(fold.taught, terms) }));
  // Half of the merit is accuracy and half is mean recall, so that a small label counts.
  const meanSize = total(groups.map((bags) => bags.length)) / groups.length;
  const worths = folds.flatMap(({ held }) =>
    held.map(({ label }) => 1 + meanSize / groups[label]!.length),
  );

  const usual: Runner = { variant: USUAL, hits: [] };
  let runners = [usual, ...rivalsFor(terms).map((variant): Runner => ({ variant, hits: [] }))];
  let leader = usual;
  for (const fold of folds) {
    ({ runners, leader } = race(runners, fold, worths));
    if (isAmple(fold)) break;
  }

  const stands = runners.includes(usual) && leadOf(leader, usual, worths) < CLEAR_LEAD;
  const { variant } = stands ? usual : leader;
  const trials = folds.flatMap(({ held, select }) => {
    const { narrow, weighed } = select(variant);
    const { table, weigh } = weighed(variant.weighting);
    const score = scorerOf(table, variant);
    return held.map(({ bag, label }) => {
      const known = weigh(narrow(bag));
      return { label, scores: score(known), known: known.ids.length };
    });
  });
  return { variant, trials };
}

/** Whether a fold is large enough to tell the variants apart. Racing them over more such folds would be slow. */
const isAmple = ({ held }: Fold): boolean =>
  held.length >= 1000 && total(held.map(({ bag }) => bag.ids.length)) >= 400_000;

/** Runs the variants over one more fold, and keeps those that may still win. */
function race(
  runners: readonly Runner[],
  { held, select }: Fold & Pick<ReturnType<typeof selectorOf>, 'select'>,
  worths: readonly number[],
): { runners: Runner[]; leader: Runner } {
  const meritOf = ({ hits }: Runner): number =>
    total(hits.map((hit, at) => (hit ? worths[at]! : 0)));
  const finished: Runner[] = [];
  let leader: Runner | undefined;
  const isHopeless = (runner: Runner): boolean =>
    leader !== undefined && leadOf(leader, runner, worths) >= HOPELESS_LEAD;

  // Variants that keep the same terms, and then those that weigh them alike, share that work.
  for (const family of groupBy(runners, ({ variant }) => variant.pairs).values()) {
    let hadHope = false;
    for (const alike of groupBy(family, ({ variant }) => variant.keep).values()) {
      const selected = select(alike[0]!.variant);
      const narrowed = held.map(({ bag }) => selected.narrow(bag));
      for (const same of groupBy(alike, ({ variant }) => variant.weighting).values()) {
        const { table, weigh } = selected.weighed(same[0]!.variant.weighting);
        const bags = narrowed.map(weigh);
        for (const runner of same) {
          const score = scorerOf(table, runner.variant);
          const finishes = held.every(({ label }, at) => {
            runner.hits.push(bestOf(score(bags[at]!)) === label);
            return (at + 1) % LAP !== 0 || !isHopeless(runner);
          });
          if (!finishes) continue;
          finished.push(runner);
          if (!leader || meritOf(runner) > meritOf(leader)) leader = runner;
        }
      }
      // Selections come largest first. Once one has too few terms to compete, the smaller ones will too.
      const hasHope = alike.some((runner) => finished.includes(runner) && !isHopeless(runner));
      if (hadHope && !hasHope) break;
      hadHope ||= hasHope;
    }
  }
  return { runners: finished.filter((runner) => !isHopeless(runner)), leader: leader! };
}

function rivalsFor(terms: readonly string[]): Variant[] {
  const words = terms.filter((term) => !isPair(term)).length;
  return [true, false].flatMap((pairs) =>
    // The larger selections come first, and so win ties.
    [MAX_TERMS, ...KEEPS.filter((keep) => keep < (pairs ? terms.length : words)).reverse()].flatMap(
      (keep) =>
        FORMS.flatMap((form) =>
          SMOOTHINGS.map((smoothing) => ({ pairs, keep, ...form, smoothing })),
        ),
    ),
  );
}

/**
 * A fold holds out a run of each label's examples. Neighbours tend to share a site or a thread, and
 * dealing them out in turn would reward the variant that learns those by heart.
 */
function foldsOf(groups: Groups): Fold[] {
  return Array.from({ length: FOLDS }, (_, fold): Fold => {
    // A label's only example is never held out.
    const isHeld = (at: number, { length }: readonly Bag[]): boolean =>
      length > 1 && Math.floor((at * FOLDS) / length) === fold;
    return {
      taught: groups.map((bags) => bags.filter((_bag, at) => !isHeld(at, bags))),
      // The labels take turns, so that any first part of a fold is a fair sample.
      held: groups
        .flatMap((bags, label) =>
          bags
            .filter((_bag, at) => isHeld(at, bags))
            .map((bag, at, { length }) => ({ bag, label, turn: (at + 0.5) / length })),
        )
        .sort((a, b) => a.turn - b.turn),
    };
  }).filter(({ held }) => held.length > 0);
}

/** How far one is ahead of the other, in standard errors, from the examples on which they differ. */
function leadOf(one: Runner, other: Runner, worths: readonly number[]): number {
  let lead = 0;
  let variance = 0;
  other.hits.forEach((hit, at) => {
    if (hit === one.hits[at]) return;
    lead += hit ? -worths[at]! : worths[at]!;
    variance += worths[at]! ** 2;
  });
  return variance === 0 ? 0 : lead / Math.sqrt(variance);
}
