import { UsageError } from '../errors.js';
import { trainingText } from '../analysis/categories/report.js';
import { trainInterruptibly } from '../analysis/categories/training-thread.js';
import type { Command } from '../terminal/command.js';
import { DIR_FLAG, optional, valuesOf } from '../terminal/flags/flags.js';
import { text } from '../terminal/flags/values.js';
import { readExamples } from '../terminal/input/examples.js';
import { modelFlag, refuseOtherFile, writeModel } from '../terminal/input/model-file.js';
import { warn } from '../terminal/output/messages.js';
import { print } from '../terminal/output/stdout.js';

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

    const { training, accuracy } = await trainInterruptibly({ examples, tests });
    await writeModel(model, training.model);
    await print([trainingText(model, training, accuracy)]);
  },
};
