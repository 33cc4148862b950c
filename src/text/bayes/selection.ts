import { sumOf, total, type Table } from './table.js';
import { isPair, type Bag } from './terms.js';

const TELLING_WORDS = 8;
const UNSPACED_PAIR =
  /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}] [\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]$/u;

/** The terms that occur in a table of presence, by falling chi-squared against the labels. */
export function rankTerms(presence: Table): number[] {
  const { starts, labels, sums, sizes } = presence;
  const examples = total(sizes);
  const scores = new Float64Array(starts.length - 1);
  const ids: number[] = [];
  for (let id = 0; id < scores.length; id++) {
    const share = sumOf(presence, id) / examples;
    if (share === 0) continue;
    let spread = -share * share * examples;
    for (let cell = starts[id]!; cell < starts[id + 1]!; cell++) {
      spread += sums[cell]! ** 2 / sizes[labels[cell]!]!;
    }
    scores[id] = share === 1 ? 0 : spread / (share * (1 - share));
    ids.push(id);
  }
  // Ids follow the labels' order, so a tie is broken by a scramble, or a cut would favour the first.
  const scramble = (id: number): number => Math.imul(id, 0x9e3779b1);
  return ids.sort((a, b) => scores[b]! - scores[a]! || scramble(a) - scramble(b));
}

/** Returns a function that drops all but the chosen terms from a bag, and numbers those from 0. */
export function keepOnly(chosen: readonly number[], terms: number): (bag: Bag) => Bag {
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
