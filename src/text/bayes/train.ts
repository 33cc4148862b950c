import { UsageError } from '../../errors.js';
import { countEach } from '../../group-by.js';
import { calibrate } from './calibration.js';
import { classifierOf } from './classifier.js';
import { MODEL_FORMAT, MODEL_VERSION, type Model, type TermRow } from './model.js';
import { bestOf } from './scorer.js';
import { chooseVariant } from './search.js';
import { selectorOf, tellingWords, type Variant } from './selection.js';
import { total } from './table.js';
import { bagOf, MAX_CHARACTERS, type Bag } from './terms.js';

const MAX_LABELS = 1000;
const MAX_TOTAL_CHARACTERS = 100_000_000;
const MAX_VOCABULARY = 10_000_000;

export interface Example {
  readonly label: string;
  readonly text: string;
}

export interface Training {
  readonly model: Model;
  readonly variant: Variant;
  readonly crossValidation: Accuracy;
  /** For each of the model's labels. */
  readonly tellingWords: readonly (readonly string[])[];
}

/** The same examples in the same order always give the same model. */
export function train(examples: readonly Example[]): Training {
  const names = [...new Set(examples.map(({ label }) => label))].sort();
  checkSize(examples, names);
  const { groups, terms } = numbered(examples, names);
  const { variant, trials } = chooseVariant(groups, terms);
  const { kind, weighting, smoothing } = variant;
  const { presence, select } = selectorOf(groups, terms);
  const { ids, holders, weighed } = select(variant);
  const { starts, labels, sums, sizes } = weighed(weighting).table;
  const rows = ids.map((id, place): TermRow => {
    const cells: number[] = [];
    for (let cell = starts[place]!; cell < starts[place + 1]!; cell++) {
      cells.push(labels[cell]!, Math.round(sums[cell]! * 1e4) / 1e4);
    }
    return [terms[id]!, holders[place]!, ...cells];
  });
  return {
    model: {
      format: MODEL_FORMAT,
      version: MODEL_VERSION,
      kind,
      weighting,
      smoothing,
      calibration: calibrate(trials),
      labels: names.map((name, label) => ({ name, examples: sizes[label]! })),
      terms: rows,
    },
    variant,
    crossValidation: accuracyOf(
      trials.map(({ label, scores }) => ({ label: names[label]!, guess: names[bestOf(scores)]! })),
    ),
    tellingWords: tellingWords(presence, terms),
  };
}

export function evaluate(model: Model, examples: readonly Example[]): Accuracy {
  const classify = classifierOf(model);
  return accuracyOf(examples.map(({ label, text }) => ({ label, guess: classify(text).category })));
}

function checkSize(examples: readonly Example[], names: readonly string[]): void {
  if (names.length < 2) {
    const found = names.length === 0 ? 'there are none' : `all have the label "${names[0]}"`;
    throw new UsageError(`training needs examples of two labels or more, but ${found}`);
  }
  if (names.length > MAX_LABELS) {
    throw new UsageError(`the examples have ${names.length} labels; the limit is ${MAX_LABELS}`);
  }
  const characters = total(examples.map(({ text }) => Math.min(text.length, MAX_CHARACTERS)));
  if (characters > MAX_TOTAL_CHARACTERS) {
    throw new UsageError(
      `the examples hold over ${MAX_TOTAL_CHARACTERS / 1e6} million characters. Train on fewer`,
    );
  }
}

function numbered(
  examples: readonly Example[],
  names: readonly string[],
): { groups: Bag[][]; terms: string[] } {
  const ids = new Map<string, number>();
  function idOf(term: string): number {
    const id = ids.get(term);
    if (id !== undefined) return id;
    if (ids.size === MAX_VOCABULARY) {
      throw new UsageError(
        `the examples hold over ${MAX_VOCABULARY / 1e6} million different terms. Train on fewer`,
      );
    }
    return ids.set(term, ids.size).size - 1;
  }
  const groups = names.map((name) =>
    examples.filter(({ label }) => label === name).map(({ text }) => bagOf(text, idOf)),
  );
  const wordless = names.find((_name, label) => groups[label]!.every((bag) => !bag.ids.length));
  if (wordless !== undefined) throw new UsageError(`the examples of "${wordless}" hold no words`);
  return { groups, terms: [...ids.keys()] };
}

interface LabelFigures {
  /** Undefined for a label that was never guessed. */
  readonly precision: number | undefined;
  /** Undefined for a label that no example has. */
  readonly recall: number | undefined;
}

export interface Accuracy {
  readonly examples: number;
  readonly right: number;
  readonly labels: ReadonlyMap<string, LabelFigures>;
}

function accuracyOf(guesses: readonly { label: string; guess: string }[]): Accuracy {
  const hits = guesses.filter(({ label, guess }) => label === guess);
  const right = countEach(hits.map(({ label }) => label));
  const given = countEach(guesses.map(({ label }) => label));
  const guessed = countEach(guesses.map(({ guess }) => guess));
  const share = (label: string, whole: Map<string, number>): number | undefined =>
    whole.has(label) ? (right.get(label) ?? 0) / whole.get(label)! : undefined;
  const labels = [...given.keys(), ...guessed.keys()].map(
    (label) => [label, { precision: share(label, guessed), recall: share(label, given) }] as const,
  );
  return { examples: guesses.length, right: hits.length, labels: new Map(labels) };
}
