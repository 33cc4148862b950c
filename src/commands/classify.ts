import { runInterruptibly } from '../interruption.js';
import { applyModel, countCategories } from '../analysis/categories/categories.js';
import { categoriesText } from '../analysis/categories/report.js';
import { withLibrary } from '../terminal/analysis.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { DIR_FLAG, valuesOf, OUTPUT_FLAG } from '../terminal/flags/flags.js';
import { withSelectorFlags } from '../terminal/flags/selector-flags.js';
import { modelFlag, readModel } from '../terminal/input/model-file.js';
import { print } from '../terminal/output/stdout.js';
import { toJson } from '../text/format/printable.js';

const FLAGS = {
  model: modelFlag('A model file from "rxcrawl train"'),
  dir: DIR_FLAG,
  format: OUTPUT_FLAG,
};

export const command: Command = withSelectorFlags({
  usage: '--model <file> [options]',
  flags: FLAGS,
  examples: [['--model topics.json', 'Give each page in ./crawl a category']],

  async run(given) {
    refuseWords(given);
    const { model: path, dir, format } = valuesOf(FLAGS, given.texts);
    const model = readModel(path);
    const counts = await withLibrary(
      dir,
      async (db) => {
        await runInterruptibly(applyModel(db, model));
        return countCategories(db);
      },
      'write',
    );
    await print([format !== 'text' ? `${toJson(counts)}\n` : categoriesText(counts)]);
  },
});
