import type { Formula } from './scorer.js';
import { keepOnly, rankTerms } from './selection.js';
import { sumOf, tabulate, total, type Groups, type Table } from './table.js';
import { isPair, rarityOf, weigh, type Bag, type Weighting } from './terms.js';

/** Which terms a model keeps. */
export interface Selection {
  readonly pairs: boolean;
  /** At most this many, the best by chi-squared. */
  readonly keep: number;
}

export interface Variant extends Formula, Selection {}

/** Examples cut down to a selection of terms. */
export interface Selected {
  /** The kept terms' numbers in the whole vocabulary. */
  readonly ids: readonly number[];
  /** How many examples hold each of them. */
  readonly holders: readonly number[];
  /** Cuts another bag down in the same way. */
  readonly narrow: (bag: Bag) => Bag;
  readonly weighed: (weighting: Weighting) => { table: Table; weigh: (bag: Bag) => Bag };
}

/** Ranks the examples' terms once, for any number of selections. */
export function selectorOf(
  groups: Groups,
  terms: readonly string[],
): { presence: Table; select: (selection: Selection) => Selected } {
  const presence = tabulate(groups, terms.length, (bag) => weigh(bag, 'binary', []));
  const examples = total(presence.sizes);
  const ranked = rankTerms(presence);
  let words: Int32Array | undefined;

  function select({ pairs, keep }: Selection): Selected {
    const allowed = pairs ? ranked : (words ??= ranked.filter((id) => !isPair(terms[id]!)));
    const ids = Array.from(allowed.subarray(0, keep));
    const holders = ids.map((id) => sumOf(presence, id));
    const rarity = holders.map((count) => rarityOf(count, examples));
    const narrow = keepOnly(ids, terms.length);
    const narrowed = groups.map((bags) => bags.map(narrow));
    const weighed: Selected['weighed'] = (weighting) => {
      const apply = (bag: Bag): Bag => weigh(bag, weighting, rarity);
      return { table: tabulate(narrowed, ids.length, apply), weigh: apply };
    };
    return { ids, holders, narrow, weighed };
  }
  return { presence, select };
}
