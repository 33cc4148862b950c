import { categoriesText } from '../report/categories.js';
import { print } from '../report/output.js';
import { toJson } from '../report/terminal.js';
import { applyModel, countCategories } from '../store/categories.js';
import { withLibrary } from './analysis.js';
import { refuseWords, type Command } from './command.js';
import { choice, valuesOf } from './flags.js';
import { DIR_FLAG } from './folder-flag.js';
import { modelFlag, readModel } from './model-file.js';

const FLAGS = {
  model: modelFlag('A model file from "rxcrawl train"'),
  dir: DIR_FLAG,
  format: choice('Output', ['text', 'json']),
};

export const command: Command = {
  usage: '--model <file> [options]',
  flags: FLAGS,
  examples: [['--model topics.json', 'Give each page in ./crawl a category']],

  async run(given) {
    refuseWords(given);
    const { model: path, dir, format } = valuesOf(FLAGS, given.texts);
    const model = readModel(path);
    const counts = await withLibrary(dir, (db) => {
      applyModel(db, model);
      return countCategories(db);
    });
    await print([format === 'json' ? `${toJson(counts)}\n` : categoriesText(counts)]);
  },
};
