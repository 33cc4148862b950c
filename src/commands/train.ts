import { UsageError } from '../errors.js';
import { print } from '../report/output.js';
import { warn } from '../report/terminal.js';
import { trainingText } from '../report/training.js';
import { evaluate, train } from '../text/bayes/train.js';
import type { Command } from './command.js';
import { readExamples } from './examples.js';
import { optional, valuesOf } from './flags.js';
import { DIR_FLAG } from './folder-flag.js';
import { modelFlag, refuseOtherFile, writeModel } from './model-file.js';
import { text } from './values.js';

const FLAGS = {
  model: modelFlag('The model file to write'),
  test: optional('Other examples, to measure the model on', text),
  dir: DIR_FLAG,
};

export const command: Command = {
  usage: '<file|folder> --model <file> [options]',
  flags: FLAGS,
  examples: [
    ['examples.csv --model topics.json', 'Columns "label", and "text" or "url"'],
    ['examples/ --model topics.json --test more/', 'A sub-folder for each label'],
  ],

  async run({ words: [path, ...others], texts }) {
    if (path === undefined || others.length > 0) {
      throw new UsageError('name one file or folder of examples');
    }
    const { model, test, dir } = valuesOf(FLAGS, texts);
    refuseOtherFile(model);
    const examples = await readExamples(path, dir);
    const tests = test === undefined ? undefined : await readExamples(test, dir, examples);
    const labels = new Set(examples.map(({ label }) => label));
    const untaught = tests?.find(({ label }) => !labels.has(label));
    if (untaught) warn(`${test} has labels that ${path} lacks, such as "${untaught.label}"`);

    const training = train(examples);
    writeModel(model, training.model);
    await print([trainingText(model, training, tests && evaluate(training.model, tests))]);
  },
};
