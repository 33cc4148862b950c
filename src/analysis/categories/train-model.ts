import { map, pipe, toArray, type OperatorFunction } from 'rxjs';
import type { Model } from '../../text/bayes/model.js';
import { train, type Example } from '../../text/bayes/train.js';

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
