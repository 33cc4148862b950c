import { bestOf } from './scorer.js';
import { total } from './table.js';

/** Naive Bayes is far too sure of itself, the more so the longer the text. This tempers its scores. */
export interface Calibration {
  readonly scale: number;
  /** Scores are divided by the number of known terms in the text, to this power. */
  readonly power: number;
  /** The highest confidence that the number of examples can justify. */
  readonly ceiling: number;
}

export interface Scored {
  readonly scores: readonly number[];
  /** How many different terms of the text the model knows. */
  readonly known: number;
}

/** An example, as scored by a model that had not seen it. */
export interface Trial extends Scored {
  readonly label: number;
}

const POWERS = [0, 0.25, 0.5, 0.75, 1];
const LOG_SCALES = [-7, 7] as const;
const STEPS = 16;

/** The chance that the best label is the right one. */
export function confidenceOf(
  { scores, known }: Scored,
  { scale, power, ceiling }: Calibration,
): number {
  const factor = scale / Math.max(1, known) ** power;
  const best = scores[bestOf(scores)]!;
  const odds = scores.reduce((sum, score) => sum + Math.exp(factor * (score - best)), 0);
  return Math.min(ceiling, 1 / odds);
}

/** The calibration whose confidences best foretell which trials were right, by log loss. */
export function calibrate(trials: readonly Trial[]): Calibration {
  if (trials.length === 0) return { scale: 1, power: 0.5, ceiling: 0.5 };
  // The rule of succession: six right out of six is no ground for certainty.
  const doubt = 1 / (trials.length + 2);
  const targets = trials.map(({ scores, label }) => (bestOf(scores) === label ? 1 - doubt : doubt));
  const lossOf = (calibration: Calibration): number =>
    total(
      trials.map((trial, at) => {
        const sure = confidenceOf(trial, calibration);
        return -targets[at]! * Math.log(sure) - (1 - targets[at]!) * Math.log(1 - sure + 1e-12);
      }),
    );
  const fits = POWERS.map((power) => {
    const logScale = minimum(
      (at) => lossOf({ scale: Math.exp(at), power, ceiling: 1 }),
      ...LOG_SCALES,
    );
    return { scale: Number(Math.exp(logScale).toPrecision(4)), power, ceiling: 1 - doubt };
  });
  return fits[bestOf(fits.map((fit) => -lossOf(fit)))]!;
}

/** Finds where a cost with one dip is lowest, by ternary search. */
function minimum(cost: (at: number) => number, low: number, high: number): number {
  for (let step = 0; step < STEPS; step++) {
    const third = (high - low) / 3;
    if (cost(low + third) <= cost(high - third)) high -= third;
    else low += third;
  }
  return (low + high) / 2;
}
