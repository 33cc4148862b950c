import fc from 'fast-check';
import { firstValueFrom, of } from 'rxjs';
import { expect, test } from 'vitest';
import { classifyPage } from '../../src/analysis/categories/operators.js';
import { calibrate, confidenceOf } from '../../src/text/bayes/calibration.js';
import { classifierOf } from '../../src/text/bayes/classifier.js';
import { checkModel } from '../../src/text/bayes/model.js';
import { scorerOf } from '../../src/text/bayes/scorer.js';
import { tabulate } from '../../src/text/bayes/table.js';
import { train } from '../../src/text/bayes/train.js';

const examplesOf = (...groups) =>
  groups.flatMap(([label, ...texts]) => texts.map((text) => ({ label, text })));
const FEW = examplesOf(
  ['food', 'bake the bread in the oven', 'fry the onion and add bread'],
  ['sport', 'the team won the match', 'a late goal for the team'],
);
const saved = (examples) => JSON.parse(JSON.stringify(train(examples).model));
const learn = (examples) => classifierOf(checkModel(saved(examples)));

test.each([
  // The odds of the first label for a text that holds term 0, worked out from the textbook formulas.
  ['multinomial', (2 / 1) * (3 / 5 / (1 / 3))],
  ['bernoulli', (2 / 1) * (((3 / 4) * (2 / 4)) / ((1 / 3) * (1 / 3)))],
  ['complement', (1.5 + 1) / (2.25 + 2) / (1 / (1.5 + 2))],
])('%s gives the textbook odds', (kind, odds) => {
  const bag = (...ids) => ({ ids, values: ids.map(() => 1) });
  const table = tabulate([[bag(0), bag(0, 1)], [bag(1)]], 2, (same) => same);
  const [first, second] = scorerOf(table, { kind, weighting: 'binary', smoothing: 1 })(bag(0));
  expect(Math.exp(first - second)).toBeCloseTo(odds);
});

test('two examples a label are enough, but give no certainty', () => {
  const classify = learn(FEW);
  expect(classify('Onion bread').category).toBe('food');
  expect(classify('what a goal').category).toBe('sport');
  expect(classify('what a goal').confidence).toBeLessThan(0.95);
  expect(classify('zebra').confidence).toBe(0.5);
  expect(train(FEW).tellingWords.map(([word]) => word)).toEqual(['bread', 'team']);
});

test('a small label is not drowned by a large one', () => {
  const news = Array.from({ length: 200 }, (_, n) => `the news of the day ${n} in town ${n % 7}`);
  const recipes = ['the bread of the oven', 'bread in the pan', 'the oven and the pan'];
  const classify = learn(examplesOf(['news', ...news], ['food', ...recipes]));
  expect(classify('the bread in the oven').category).toBe('food');
  expect(classify('the day in town').category).toBe('news');
});

test('Chinese words are told apart by the order of their characters', () => {
  const classify = learn(
    examplesOf(['城市', '上海很大', '去上海'], ['航行', '海上很大', '去海上']),
  );
  expect(['在上海', '在海上'].map((text) => classify(text).category)).toEqual(['城市', '航行']);
});

test('names from Object.prototype are ordinary labels and words', () => {
  const classify = learn(examplesOf(['__proto__', 'constructor'], ['constructor', '__proto__']));
  expect(classify('constructor').category).toBe('__proto__');
  expect(classify('__proto__').category).toBe('constructor');
});

test('any examples give one valid model, and confidences from 0 to 1', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c', '中'), { minLength: 1 }).map(String);
  const texts = fc.array(text, { minLength: 1, maxLength: 6 });
  const property = fc.property(texts, texts, text, (first, second, other) => {
    const examples = examplesOf(['x', ...first], ['y', ...second]);
    expect(saved(examples)).toEqual(saved(examples));
    const { confidence } = learn(examples)(other);
    expect(confidence).toBeGreaterThanOrEqual(0.5);
    expect(confidence).toBeLessThanOrEqual(1);
  });
  fc.assert(property, { numRuns: 15 });
});

test('scores that are right four times in five get a confidence of 0.8', () => {
  const trials = Array.from({ length: 500 }, (_, n) => ({
    scores: [40, 0],
    known: 9,
    label: n % 5 ? 0 : 1,
  }));
  expect(confidenceOf(trials[0], calibrate(trials))).toBeCloseTo(0.8, 1);
});

test.each([
  [{ version: 2 }, /format 2, from a newer rxcrawl/],
  [{ format: 'other' }, /not a model/],
  [{ kind: 'constructor' }, /"kind"/],
  [{ labels: [null, null] }, /"labels"/],
  [{ terms: [['a', 1, 2, 1]] }, /"terms"/],
  [{ terms: [['a', 1, 0]] }, /"terms"/],
])('a model with %j is refused', (change, message) => {
  expect(() => classifyPage({ ...saved(FEW), ...change })).toThrow(message);
});

test('the operator classifies by title and text, and passes a page without text', async () => {
  const run = (page) => firstValueFrom(of(page).pipe(classifyPage(saved(FEW))));
  expect(await run({ title: 'Team', mainText: 'zebra', n: 1 })).toMatchObject({
    category: 'sport',
    n: 1,
  });
  expect(await run({ title: 'Team', mainText: '' })).toMatchObject({ category: undefined });
});
