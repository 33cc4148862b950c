import { countEach } from '../../group-by.js';

export interface Guess {
  readonly label: string;
  readonly guess: string;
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

export function accuracyOf(guesses: readonly Guess[]): Accuracy {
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
