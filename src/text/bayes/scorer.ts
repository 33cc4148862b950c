import { sumOf, total, type Table } from './table.js';
import type { Bag, Weighting } from './terms.js';

export const KINDS = ['multinomial', 'complement', 'bernoulli'] as const;

/** How sums become scores. */
export interface Formula {
  readonly kind: (typeof KINDS)[number];
  readonly weighting: Weighting;
  readonly smoothing: number;
}

/**
 * Every kind is linear in a bag's values. A label starts at its `bias` and gains `slope` for each
 * unit of value; where it has met the term, it gains that cell's `lift` on top.
 */
interface Weights {
  readonly bias: readonly number[];
  readonly slope: readonly number[];
  readonly lift: Float64Array;
}

/** Returns a function from a weighed bag to each label's log-likelihood, up to a constant. */
export function scorerOf(table: Table, formula: Formula): (bag: Bag) => number[] {
  const { starts, labels } = table;
  const { bias, slope, lift } = WEIGHTS[formula.kind](table, formula.smoothing);
  const gains = new Float64Array(bias.length);
  return ({ ids, values }) => {
    gains.fill(0);
    let mass = 0;
    for (let at = 0; at < ids.length; at++) {
      const value = values[at]!;
      const end = starts[ids[at]! + 1]!;
      for (let cell = starts[ids[at]!]!; cell < end; cell++) {
        gains[labels[cell]!]! += value * lift[cell]!;
      }
      mass += value;
    }
    return bias.map((start, label) => start + mass * slope[label]! + gains[label]!);
  };
}

/** The place of the highest value; of equals, the first. */
export function bestOf(values: readonly number[]): number {
  let best = 0;
  for (let at = 1; at < values.length; at++) if (values[at]! > values[best]!) best = at;
  return best;
}

const WEIGHTS = { multinomial, complement, bernoulli };

function multinomial(table: Table, smoothing: number): Weights {
  const padding = smoothing * (table.starts.length - 1);
  return {
    bias: table.sizes.map((size) => Math.log(size)),
    slope: byLabel(table, table.sums).map((mass) => -Math.log(mass + padding)),
    lift: table.sums.map((sum) => Math.log(1 + sum / smoothing)),
  };
}

/** Scores a label by how badly the text fits all the others (Rennie and others, 2003). */
function complement(given: Table, smoothing: number): Weights {
  const { starts, labels, sizes } = given;
  // Every label weighs the same, or one with few examples would be smoothed away.
  const meanSize = total(sizes) / sizes.length;
  const sums = given.sums.map((sum, cell) => (sum * meanSize) / sizes[labels[cell]!]!);
  const table = { ...given, sums };
  const lift = new Float64Array(sums.length);
  for (let id = 0; id < starts.length - 1; id++) {
    const whole = sumOf(table, id) + smoothing;
    for (let cell = starts[id]!; cell < starts[id + 1]!; cell++) {
      lift[cell] = -Math.log(1 - sums[cell]! / whole);
    }
  }
  const masses = byLabel(table, sums);
  const padded = total(masses) + smoothing * (starts.length - 1);
  return { bias: sizes.map(() => 0), slope: masses.map((mass) => Math.log(padded - mass)), lift };
}

/** Also counts the terms that a text lacks. */
function bernoulli(table: Table, smoothing: number): Weights {
  const { starts, labels, sums, sizes } = table;
  const absence = sums.map((sum, cell) => Math.log(1 - sum / (sizes[labels[cell]!]! + smoothing)));
  const unseen = (size: number): number => Math.log((size + smoothing) / (size + 2 * smoothing));
  const absences = byLabel(table, absence);
  return {
    bias: sizes.map(
      (size, label) => Math.log(size) + (starts.length - 1) * unseen(size) + absences[label]!,
    ),
    slope: sizes.map((size) => Math.log(smoothing / (size + smoothing))),
    lift: sums.map((sum, cell) => Math.log(1 + sum / smoothing) - absence[cell]!),
  };
}

function byLabel({ labels, sizes }: Table, cells: Float64Array): number[] {
  const totals = new Float64Array(sizes.length);
  for (let cell = 0; cell < cells.length; cell++) totals[labels[cell]!]! += cells[cell]!;
  return [...totals];
}
