import { evaluate, train, type Example } from '../../text/bayes/train.js';
import { offer } from '../../threads.js';

export const jobs = offer({
  train({ examples, tests }: { examples: readonly Example[]; tests?: readonly Example[] }) {
    const training = train(examples);
    return { training, accuracy: tests && evaluate(training.model, tests) };
  },
});
