import type { Accuracy } from '../../text/bayes/accuracy.js';
import { evaluate, train, type Example, type Training } from '../../text/bayes/train.js';
import { offer } from '../../threads.js';

export interface TrainingJob {
  readonly examples: readonly Example[];
  readonly tests: readonly Example[] | undefined;
}

export interface Trained {
  readonly training: Training;
  readonly accuracy: Accuracy | undefined;
}

export const jobs = offer({
  train({ examples, tests }: TrainingJob): Trained {
    const training = train(examples);
    return { training, accuracy: tests && evaluate(training.model, tests) };
  },
});
