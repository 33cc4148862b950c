import { tokensOf } from '../tokens.js';

/** A text's subject is plain long before this, and the cut bounds the work on a huge page. */
export const MAX_CHARACTERS = 50_000;

/** A text as numbered terms, each with a value. */
export interface Bag {
  readonly ids: readonly number[];
  readonly values: ArrayLike<number>;
}

export const WEIGHTINGS = ['counts', 'binary', 'tf-idf'] as const;
export type Weighting = (typeof WEIGHTINGS)[number];

/** Counts a text's words and pairs of adjacent words. In Chinese, pairs are most of the real words. */
export function bagOf(text: string, idOf: (term: string) => number | undefined): Bag {
  const counts = new Map<number, number>();
  const add = (id: number | undefined): void => {
    if (id !== undefined) counts.set(id, (counts.get(id) ?? 0) + 1);
  };
  let previous: string | undefined;
  for (const word of tokensOf(text.slice(0, MAX_CHARACTERS))) {
    add(idOf(word));
    if (previous !== undefined) add(idOf(`${previous} ${word}`));
    previous = word;
  }
  return { ids: [...counts.keys()], values: [...counts.values()] };
}

export const isPair = (term: string): boolean => term.includes(' ');

/** The inverse document frequency of a term that `holders` of the examples hold. */
export const rarityOf = (holders: number, examples: number): number =>
  1 + Math.log((1 + examples) / (1 + holders));

export function weigh(bag: Bag, weighting: Weighting, rarity: ArrayLike<number>): Bag {
  const { ids, values } = bag;
  if (weighting === 'counts') return bag;
  if (weighting === 'binary') return { ids, values: ids.map(() => 1) };
  const weights = new Float64Array(ids.length);
  let squares = 0;
  for (let at = 0; at < ids.length; at++) {
    const count = values[at]!;
    weights[at] = (count > 1 ? 1 + Math.log(count) : 1) * rarity[ids[at]!]!;
    squares += weights[at]! * weights[at]!;
  }
  const length = Math.sqrt(squares);
  for (let at = 0; at < ids.length; at++) weights[at]! /= length;
  return { ids, values: weights };
}
