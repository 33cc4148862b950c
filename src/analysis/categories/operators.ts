import { map, pipe, toArray, type OperatorFunction } from 'rxjs';
import {
  classifierOf,
  withTitle,
  type Classified,
  type Classifier,
} from '../../text/bayes/classifier.js';
import { checkModel, type Model } from '../../text/bayes/model.js';
import { train, type Example } from '../../text/bayes/train.js';

/**
 * Adds `category` and `confidence`. Both are undefined for a page without text.
 *
 * ```text
 * page   p|
 * out    c|
 * ```
 *
 * @param model The parsed JSON of a file that `rxcrawl train` wrote. Anything else throws at once.
 */
export function classifyPage<P extends { readonly title: string; readonly mainText: string }>(
  model: unknown,
): OperatorFunction<P, P & (Classified | Record<keyof Classified, undefined>)> {
  const classify = classifierOf(checkModel(model));
  return map((page) =>
    page.mainText === ''
      ? { ...page, category: undefined, confidence: undefined }
      : { ...page, ...classify(withTitle(page.title, page.mainText)) },
  );
}

/** Each model's classifier is kept, since it can take a second to load and a crawl may ask about every link. */
const classifiers = new WeakMap<object, Classifier>();

/**
 * One text's category.
 *
 * @param model From `trainModel`, or the parsed JSON of a file that `rxcrawl train` wrote.
 */
export function classifyText(model: unknown, text: string): Classified {
  const classify = classifiers.get(model as object) ?? classifierOf(checkModel(model));
  classifiers.set(model as object, classify);
  return classify(text);
}

/**
 * Learns categories from all the examples, and emits the model when they complete. The model is
 * plain JSON, for `classifyPage`, `classifyText` and `rxcrawl classify`.
 *
 * ```text
 * examples  -a-b-c|
 * model     ------(m|)
 * ```
 */
export const trainModel = (): OperatorFunction<Example, Model> =>
  pipe(
    toArray(),
    map((examples) => train(examples).model),
  );
