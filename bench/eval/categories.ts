import { join } from 'node:path';
import { variantText } from '../../src/analysis/categories/report.js';
import { classifierOf } from '../../src/text/bayes/classifier.js';
import { train, type Example } from '../../src/text/bayes/train.js';
import { readJsonl } from './data.js';

const SETS = ['20news', 'webkb', 'thucnews'];
const BINS = 10;

/** Trains on each set's training part, and measures on its test part. */
export async function evalCategories(dataDir: string): Promise<void> {
  for (const set of SETS) {
    const read = (part: string): Example[] =>
      readJsonl(join(dataDir, 'classify', `${set}-${part}.jsonl.gz`));
    const examples = read('train');
    const start = performance.now();
    const training = train(examples);
    const seconds = (performance.now() - start) / 1000;

    const classify = classifierOf(training.model);
    const tests = read('test');
    const gaps = Array.from({ length: BINS + 1 }, () => 0);
    let right = 0;
    for (const { label, text } of tests) {
      const { category, confidence } = classify(text);
      right += Number(category === label);
      gaps[Math.floor(confidence * BINS)]! += confidence - Number(category === label);
    }
    const gap = gaps.reduce((sum, value) => sum + Math.abs(value), 0);
    const { crossValidation } = training;
    console.log(
      `${set}: test accuracy ${(right / tests.length).toFixed(4)}, ` +
        `cross-validation ${(crossValidation.right / crossValidation.examples).toFixed(4)}, ` +
        `calibration error ${(gap / tests.length).toFixed(3)}, trained in ${seconds.toFixed(1)} s\n` +
        `  ${variantText(training)}`,
    );
  }
}
