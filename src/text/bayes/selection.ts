import type { Formula } from './scorer.js';
import { sumOf, tabulate, total, type Groups, type Table } from './table.js';
import { isPair, rarityOf, weigh, type Bag, type Weighting } from './terms.js';

const TELLING_WORDS = 8;
/** A term's score and id are packed into one number, since a typed array sorts fast only without a comparer. */
const ID_RANGE = 2 ** 24;
const SCORE_RANGE = 2 ** 28;
/**
 * Ids are given out label by label, so breaking ties by id would favour one label. Multiplying by
 * SCRAMBLE shuffles them, and UNSCRAMBLE is its inverse modulo ID_RANGE.
 */
const SCRAMBLE = 0x9e3779b1;
const UNSCRAMBLE = 0x0e8b2f51;
const UNSPACED_PAIR =
  /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}] [\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]$/u;

/** Ranks terms by falling chi-squared against the labels. `presence` counts the examples that hold each term. */
function rankTerms(presence: Table): Int32Array {
  const { starts, labels, sums, sizes } = presence;
  const examples = total(sizes);
  const keys = new Float64Array(starts.length - 1);
  let found = 0;
  for (let id = 0; id < keys.length; id++) {
    const share = sumOf(presence, id) / examples;
    if (share === 0) continue;
    let spread = -share * share * examples;
    for (let cell = starts[id]!; cell < starts[id + 1]!; cell++) {
      spread += sums[cell]! ** 2 / sizes[labels[cell]!]!;
    }
    const score = share === 1 ? 0 : spread / (share * (1 - share) * examples);
    keys[found++] = Math.round(score * SCORE_RANGE) * ID_RANGE + times(id, SCRAMBLE);
  }
  const sorted = keys.subarray(0, found).sort().reverse();
  return Int32Array.from(sorted.map((key) => times(key, UNSCRAMBLE)));
}

const times = (value: number, factor: number): number => Math.imul(value, factor) & (ID_RANGE - 1);

/** Returns a function that drops all but the chosen terms from a bag, and numbers those from 0. */
function keepOnly(chosen: readonly number[], terms: number): (bag: Bag) => Bag {
  const places = new Int32Array(terms).fill(-1);
  chosen.forEach((id, place) => (places[id] = place));
  return (bag) => {
    const ids: number[] = [];
    const values: number[] = [];
    for (let at = 0; at < bag.ids.length; at++) {
      const place = places[bag.ids[at]!]!;
      if (place < 0) continue;
      ids.push(place);
      values.push(bag.values[at]!);
    }
    return { ids, values };
  };
}

/** For each label, the words that set it apart from all others, by chi-squared. */
export function tellingWords(presence: Table, terms: readonly string[]): string[][] {
  const { starts, labels, sums, sizes } = presence;
  const examples = total(sizes);
  const found = sizes.map((): { word: string; score: number }[] => []);
  terms.forEach((term, id) => {
    if (isPair(term) && !UNSPACED_PAIR.test(term)) return;
    const share = sumOf(presence, id) / examples;
    for (let cell = starts[id]!; cell < starts[id + 1]!; cell++) {
      const excess = sums[cell]! - share * sizes[labels[cell]!]!;
      if (excess < 1e-9) continue;
      const score = excess ** 2 / (share * (1 - share));
      found[labels[cell]!]!.push({ word: term.replace(' ', ''), score });
    }
  });
  return found.map((words) =>
    words
      .sort((a, b) => b.score - a.score || b.word.length - a.word.length)
      .slice(0, TELLING_WORDS)
      .map(({ word }) => word),
  );
}

/** Which terms a model keeps. */
interface Selection {
  readonly pairs: boolean;
  /** At most this many, the best by chi-squared. */
  readonly keep: number;
}

export interface Variant extends Formula, Selection {}

/** Examples cut down to a selection of terms. */
interface Selected {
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
