import { confidenceOf } from './calibration.js';
import type { Model } from './model.js';
import { bestOf, scorerOf } from './scorer.js';
import { total, type Table } from './table.js';
import { bagOf, rarityOf, weigh } from './terms.js';

export interface Classified {
  readonly category: string;
  /** The chance, from 0 to 1, that the category is right, for a text like the examples. */
  readonly confidence: number;
}

export type Classifier = (text: string) => Classified;

/** A page's title and text as one, which is what the model is trained on and classifies. */
export const withTitle = (title: string, text: string): string => `${title}\n${text}`;

export function classifierOf(model: Model): Classifier {
  const table = tableOf(model);
  const examples = total(table.sizes);
  const ids = new Map(model.terms.map(([term], id) => [term, id]));
  const rarity = model.terms.map(([, holders]) => rarityOf(holders, examples));
  const score = scorerOf(table, model);
  return (text) => {
    const bag = weigh(
      bagOf(text, (term) => ids.get(term)),
      model.weighting,
      rarity,
    );
    const known = bag.ids.length;
    // With no known term, all that can be said is which label is the commonest.
    const scores = known > 0 ? score(bag) : table.sizes;
    const best = bestOf(scores);
    const confidence =
      known > 0 ? confidenceOf({ scores, known }, model.calibration) : 1 / scores.length;
    return { category: model.labels[best]!.name, confidence: Number(confidence.toFixed(4)) };
  };
}

function tableOf({ labels: named, terms }: Model): Table {
  const starts = new Int32Array(terms.length + 1);
  terms.forEach((row, id) => (starts[id + 1] = starts[id]! + row.length / 2 - 1));
  const labels = new Int32Array(starts[terms.length]!);
  const sums = new Float64Array(labels.length);
  terms.forEach((row, id) => {
    for (let at = 2, cell = starts[id]!; at < row.length; at += 2, cell++) {
      labels[cell] = row[at] as number;
      sums[cell] = row[at + 1] as number;
    }
  });
  return { starts, labels, sums, sizes: named.map(({ examples }) => examples) };
}
