import { trainInterruptibly } from '../analysis/categories/categories.js';
import { trainingText } from '../analysis/categories/report.js';
import { UsageError } from '../errors.js';
import { defineCommand } from '../terminal/command.js';
import { DIR_FLAG, optional } from '../terminal/flags/flags.js';
import { text } from '../terminal/flags/values.js';
import { readExamples } from '../terminal/input/examples.js';
import { modelFlag, refuseOtherFile, writeModel } from '../terminal/input/model-file.js';

export const command = defineCommand({
  usage: '<file|folder> --model <file>',
  takesWords: true,
  flags: {
    model: modelFlag('The model file to write'),
    test: optional('Other examples, to measure the model on', text),
    dir: DIR_FLAG,
  },
  examples: [
    ['examples.csv --model topics.json', 'Columns "label", and "text" or "url"'],
    ['examples/ --model topics.json --test more/', 'A sub-folder for each label'],
  ],

  async run({ model, test, dir }, terminal, { words: [path, ...others] }) {
    if (path === undefined || others.length > 0) {
      throw new UsageError('name one file or folder of examples');
    }
    refuseOtherFile(model);
    const examples = await readExamples(path, dir, terminal);
    const tests =
      test === undefined ? undefined : await readExamples(test, dir, terminal, examples);
    const labels = new Set(examples.map(({ label }) => label));
    const untaught = tests?.find(({ label }) => !labels.has(label));
    if (untaught)
      terminal.warn(`${test} has labels that ${path} lacks, such as "${untaught.label}"`);

    const { training, accuracy } = await trainInterruptibly({ examples, tests });
    await writeModel(model, training.model);
    await terminal.print([trainingText(model, training, accuracy)]);
  },
});
