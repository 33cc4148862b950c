import { sigmoid, type Columns, type Tree } from '../../src/text/main-text/decision-trees.js';

/** One page's blocks: their features, how much of each is main text, and how much each matters. */
export interface Example {
  readonly columns: Columns;
  readonly labels: readonly number[];
  readonly weights: readonly number[];
}

export interface Settings {
  readonly trees: number;
  readonly depth: number;
  readonly rate: number;
}

const BINS = 24;
const FEATURE_SHARE = 0.3;
const PAGE_SHARE = 0.6;
// In the unit of the weights, where a page's main text weighs about 1.
const SHRINKAGE = 1;
const MIN_LEAF = 0.15;

interface Binned {
  readonly name: string;
  readonly limits: readonly number[];
  readonly bins: Uint8Array;
}

function binned(name: string, examples: readonly Example[], length: number): Binned {
  const values = new Float32Array(length);
  let offset = 0;
  for (const { columns, labels } of examples) {
    values.set(columns.get(name) ?? [], offset);
    offset += labels.length;
  }
  const sorted = values.filter((_, row) => row % 7 === 0).sort();
  // Many features are mostly at their least value, which would take up all the quantiles.
  const least = sorted[0] ?? 0;
  const above = sorted.filter((value) => value > least);
  const quantiles = Array.from({ length: BINS - 2 }, (_, bin) =>
    Number((above[Math.floor((bin * above.length) / (BINS - 2))] ?? least).toPrecision(2)),
  );
  const limits = [...new Set([least, ...quantiles].map((value) => +value.toPrecision(2)))];
  const bins = new Uint8Array(length);
  for (let row = 0; row < length; row++) {
    let bin = 0;
    while (bin < limits.length && values[row]! > limits[bin]!) bin++;
    bins[row] = bin;
  }
  return { name, limits, bins };
}

/** Gradient boosting on the logistic loss. The same examples give the same trees. */
export function boost(examples: readonly Example[], settings: Settings): Tree[] {
  const labels = Float64Array.from(examples.flatMap((example) => example.labels));
  const weights = Float64Array.from(examples.flatMap((example) => example.weights));
  const pages = examples.flatMap((example, page) => example.labels.map(() => page));
  const { length } = labels;
  const all = [...(examples[0]?.columns.keys() ?? [])].map((name) =>
    binned(name, examples, length),
  );
  const scores = new Float64Array(length);
  const slopes = new Float64Array(length);
  const curves = new Float64Array(length);
  let seed = 1;
  const random = (): number => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const worth = (slope: number, curve: number): number => (slope * slope) / (curve + SHRINKAGE);

  const bestSplit = (rows: readonly number[], slope: number, curve: number) => {
    let best: { feature: Binned; bin: number } | undefined;
    let bestWorth = worth(slope, curve) + 0.02;
    for (const feature of all.filter(() => random() < FEATURE_SHARE)) {
      const { bins, limits } = feature;
      const sums = new Float64Array(2 * BINS);
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at]!;
        sums[2 * bins[row]!]! += slopes[row]!;
        sums[2 * bins[row]! + 1]! += curves[row]!;
      }
      let [lowSlope, lowCurve] = [0, 0];
      for (let bin = 0; bin < limits.length; bin++) {
        lowSlope += sums[2 * bin]!;
        lowCurve += sums[2 * bin + 1]!;
        if (lowCurve < MIN_LEAF || curve - lowCurve < MIN_LEAF) continue;
        const split = worth(lowSlope, lowCurve) + worth(slope - lowSlope, curve - lowCurve);
        if (split > bestWorth) [best, bestWorth] = [{ feature, bin }, split];
      }
    }
    return best;
  };

  // `rows` choose the splits; `others` were not drawn for this tree and only follow them.
  const grow = (rows: readonly number[], others: readonly number[], depth: number): Tree => {
    const slope = rows.reduce((sum, row) => sum + slopes[row]!, 0);
    const curve = rows.reduce((sum, row) => sum + curves[row]!, 0);
    const split = depth > 0 ? bestSplit(rows, slope, curve) : undefined;
    if (!split) {
      const score = Number(((settings.rate * slope) / (curve + SHRINKAGE)).toFixed(2)) || 0;
      for (const part of [rows, others]) for (const row of part) scores[row]! += score;
      return score;
    }
    const { feature, bin } = split;
    const side = (isLow: boolean): Tree => {
      const goes = (row: number): boolean => feature.bins[row]! <= bin === isLow;
      return grow(rows.filter(goes), others.filter(goes), depth - 1);
    };
    return [feature.name, feature.limits[bin]!, side(true), side(false)];
  };

  return Array.from({ length: settings.trees }, () => {
    const drawn = examples.map(() => random() < PAGE_SHARE);
    const [rows, others]: [number[], number[]] = [[], []];
    for (let row = 0; row < length; row++) {
      const chance = sigmoid(scores[row]!);
      slopes[row] = weights[row]! * (labels[row]! - chance);
      curves[row] = weights[row]! * chance * (1 - chance);
      (drawn[pages[row]!] ? rows : others).push(row);
    }
    return grow(rows, others, settings.depth);
  });
}
