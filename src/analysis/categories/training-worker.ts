import { UsageError } from '../../errors.js';
import type { Accuracy } from '../../text/bayes/accuracy.js';
import { evaluate, train, type Example, type Training } from '../../text/bayes/train.js';

export interface TrainingJob {
  readonly examples: readonly Example[];
  readonly tests: readonly Example[] | undefined;
}

export interface Trained {
  readonly training: Training;
  readonly accuracy: Accuracy | undefined;
}

/** A refusal is returned, since an error loses its class on its way to another thread. */
export default function run({ examples, tests }: TrainingJob): Trained | string {
  try {
    const training = train(examples);
    return { training, accuracy: tests && evaluate(training.model, tests) };
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}
