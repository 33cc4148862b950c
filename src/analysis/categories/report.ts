import type { Accuracy, Training } from '../../text/bayes/train.js';
import { count, plural } from '../../text/format/figures.js';
import { cutEnd, oneLine } from '../../text/format/printable.js';
import type { CategoryCounts } from './categories.js';

export function categoriesText({ categories, withoutText }: CategoryCounts): string {
  const classified = categories.reduce((sum, { pages }) => sum + pages, 0);
  const rest = withoutText > 0 ? `, ${count(withoutText)} without text` : '';
  const rows = categories.map(
    ({ category, pages, confidence }) =>
      `${count(pages).padStart(9)}  ${confidence.toFixed(2).padStart(15)}  ${oneLine(category)}\n`,
  );
  const header = rows.length > 0 ? '    pages  mean confidence  category\n' : '';
  return `${plural(classified, 'page')} classified${rest}\n${header}${rows.join('')}`;
}

const LABEL_WIDTH = 32;

export function variantText({ variant, model }: Training): string {
  const terms = `${count(model.terms.length)} words${variant.pairs ? ' and word pairs' : ''}`;
  return `${variant.kind} naive Bayes on ${terms}, ${variant.weighting}, smoothing ${variant.smoothing}`;
}

export function trainingText(path: string, training: Training, test?: Accuracy): string {
  const { model, crossValidation, tellingWords } = training;
  const examples = model.labels.reduce((sum, label) => sum + label.examples, 0);
  const names = model.labels.map(({ name }) => cutEnd(oneLine(name), LABEL_WIDTH));
  const width = Math.max('label'.length, ...names.map(widthOf));
  const row = (name: string, figures: string[], words: string): string =>
    `${name}${' '.repeat(width - widthOf(name))}${figures.map((figure) => figure.padStart(11)).join('')}  ${words}`.trimEnd();
  const rows = model.labels.map((label, at) => {
    const { precision, recall } = (test ?? crossValidation).labels.get(label.name) ?? {};
    const figures = [count(label.examples), share(precision), share(recall)];
    return row(
      names[at] ?? '',
      figures,
      tellingWords[at]?.map((word) => cutEnd(word, 24)).join(' ') ?? '',
    );
  });
  const lines = [
    `${oneLine(path)}: ${plural(model.labels.length, 'label')} learnt from ${plural(examples, 'example')}`,
    `Variant: ${variantText(training)}`,
    `Cross-validation accuracy: ${accuracyText(crossValidation)}`,
    ...(test ? [`Test accuracy: ${accuracyText(test)}; precision and recall are the test's`] : []),
    '',
    row('label', ['examples', 'precision', 'recall'], 'telling words'),
    ...rows,
  ];
  return `${lines.join('\n')}\n`;
}

const share = (value: number | undefined): string => value?.toFixed(3) ?? '-';

const accuracyText = ({ right, examples }: Accuracy): string =>
  examples === 0
    ? 'unknown, with one example a label'
    : `${share(right / examples)} (${count(right)} of ${count(examples)})`;

/** A Chinese character takes two columns. */
const widthOf = (text: string): number => text.replace(/\p{sc=Han}/gu, '..').length;
