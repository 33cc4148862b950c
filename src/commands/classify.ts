import { applyModel, countCategories } from '../analysis/categories/categories.js';
import { categoriesText } from '../analysis/categories/report.js';
import { runInterruptibly } from '../interruption.js';
import { withLibrary } from '../terminal/analysis.js';
import { DIR_FLAG, OUTPUT_FLAG } from '../terminal/flags/flags.js';
import { defineTextCommand } from '../terminal/flags/selector-flags.js';
import { modelFlag, readModel } from '../terminal/input/model-file.js';
import { toJson } from '../text/format/printable.js';

export const command = defineTextCommand({
  usage: '--model <file>',
  flags: {
    model: modelFlag('A model file from "rxcrawl train"'),
    dir: DIR_FLAG,
    format: OUTPUT_FLAG,
  },
  examples: [['--model topics.json', 'Give each page in ./crawl a category']],

  async run({ model: path, dir, format }, terminal) {
    const model = readModel(path);
    const counts = await withLibrary(
      dir,
      terminal,
      async (db) => {
        await runInterruptibly(applyModel(db, model));
        return countCategories(db);
      },
      'write',
    );
    await terminal.print([format !== 'text' ? `${toJson(counts)}\n` : categoriesText(counts)]);
  },
});
