import type { Bag } from './terms.js';

/** The examples of each label, by the label's number. */
export type Groups = readonly (readonly Bag[])[];

/**
 * Each term's values, summed by label. Most terms occur under few labels, so only those cells are
 * kept: term T has the cells from `starts[T]` up to `starts[T + 1]`.
 */
export interface Table {
  readonly starts: Int32Array;
  readonly labels: Int32Array;
  readonly sums: Float64Array;
  /** How many examples each label has. */
  readonly sizes: readonly number[];
}

export const total = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0);

/** Bags are weighed one at a time, so that their weighed copies are never all in memory. */
export function tabulate(groups: Groups, terms: number, weigh: (bag: Bag) => Bag): Table {
  const starts = new Int32Array(terms + 1);
  const lastLabel = new Int32Array(terms).fill(-1);
  groups.forEach((bags, label) => {
    for (const { ids } of bags) {
      for (const id of ids) {
        if (lastLabel[id] !== label) starts[id + 1]!++;
        lastLabel[id] = label;
      }
    }
  });
  for (let id = 0; id < terms; id++) starts[id + 1]! += starts[id]!;

  const labels = new Int32Array(starts[terms]!);
  const sums = new Float64Array(labels.length);
  const ends = starts.slice();
  lastLabel.fill(-1);
  groups.forEach((bags, label) => {
    for (const bag of bags) {
      const { ids, values } = weigh(bag);
      for (let at = 0; at < ids.length; at++) {
        const id = ids[at]!;
        if (lastLabel[id] !== label) labels[ends[id]!++] = lastLabel[id] = label;
        sums[ends[id]! - 1]! += values[at]!;
      }
    }
  });
  return { starts, labels, sums, sizes: groups.map((bags) => bags.length) };
}

/** A term's sum over all labels. */
export function sumOf({ starts, sums }: Table, id: number): number {
  let sum = 0;
  for (let cell = starts[id]!; cell < starts[id + 1]!; cell++) sum += sums[cell]!;
  return sum;
}
