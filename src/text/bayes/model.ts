import { UsageError } from '../../errors.js';
import type { Calibration } from './calibration.js';
import { KINDS, type Formula } from './scorer.js';
import { WEIGHTINGS } from './terms.js';

export const MODEL_FORMAT = 'rxcrawl-model';
export const MODEL_VERSION = 1;

/** A term and the number of examples that hold it. Then, for each label that has the term, the label's index and the term's sum. */
export type TermRow = readonly [term: string, holders: number, ...cells: number[]];

/** The content of a model file, as docs/reference/categories.md describes it. */
export interface Model extends Formula {
  readonly format: typeof MODEL_FORMAT;
  readonly version: typeof MODEL_VERSION;
  readonly calibration: Calibration;
  readonly labels: readonly { readonly name: string; readonly examples: number }[];
  readonly terms: readonly TermRow[];
}

const fieldsOf = (value: unknown): Record<string, unknown> =>
  Object(value) as Record<string, unknown>;

const isWithin = (value: unknown, least: number, most: number): value is number =>
  typeof value === 'number' && value >= least && value <= most;

/** Checks parsed JSON so closely that no score of it can be NaN. `name` is for the messages. */
export function checkModel(json: unknown, name = 'the model'): Model {
  const { format, version, kind, weighting, smoothing, calibration, labels, terms } =
    fieldsOf(json);
  if (format !== MODEL_FORMAT) {
    throw new UsageError(`${name} is not a model that "rxcrawl train" wrote`);
  }
  if (typeof version === 'number' && version > MODEL_VERSION) {
    throw new UsageError(
      `${name} has format ${version}, from a newer rxcrawl; this one reads up to format ` +
        `${MODEL_VERSION}. Upgrade rxcrawl, or train again`,
    );
  }
  function need(field: string, isValid: boolean): void {
    if (!isValid) throw new UsageError(`${name} is damaged: "${field}" is not valid. Train again`);
  }
  const { scale, power, ceiling } = fieldsOf(calibration);
  need('version', version === MODEL_VERSION);
  need('kind', KINDS.includes(kind as Model['kind']));
  need('weighting', WEIGHTINGS.includes(weighting as Model['weighting']));
  need('smoothing', isWithin(smoothing, 1e-3, 1e3));
  need('calibration', isWithin(scale, 0, 1e6) && isWithin(power, 0, 1) && isWithin(ceiling, 0, 1));
  need('labels', Array.isArray(labels) && labels.length > 1 && labels.every(isLabel));
  const model = json as Model;
  const examples = model.labels.reduce((sum, label) => sum + label.examples, 0);
  need('terms', Array.isArray(terms) && terms.every((row) => isTermRow(row, model, examples)));
  return model;
}

function isLabel(label: unknown): boolean {
  const { name, examples } = fieldsOf(label);
  return typeof name === 'string' && name !== '' && isWithin(examples, 1, 1e9);
}

function isTermRow(row: unknown, { kind, labels }: Model, examples: number): boolean {
  if (!Array.isArray(row) || typeof row[0] !== 'string' || !isWithin(row[1], 1, examples)) {
    return false;
  }
  for (let at = 2; at < row.length; at += 2) {
    const label = Number.isInteger(row[at]) ? labels[row[at] as number] : undefined;
    if (!label || !isWithin(row[at + 1], 0, kind === 'bernoulli' ? label.examples : 1e12)) {
      return false;
    }
  }
  return true;
}
