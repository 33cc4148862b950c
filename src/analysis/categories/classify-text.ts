import { classifierOf, type Classified, type Classifier } from '../../text/bayes/classifier.js';
import { checkModel } from '../../text/bayes/model.js';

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
