import { print } from '../report/output.js';
import { statusText } from '../report/status.js';
import { toJson } from '../report/terminal.js';
import { readFolder } from '../store/folder.js';
import { scheduleOf } from '../store/history.js';
import { statusOf } from '../store/status.js';
import { refuseWords, type Command } from './command.js';
import { choice, valuesOf } from './flags.js';
import { DIR_FLAG } from './folder-flag.js';

const FLAGS = { dir: DIR_FLAG, format: choice('Output', ['text', 'json']) };

export const command: Command = {
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['', 'The crawl in ./crawl, even while it runs'],
    ['-o docs --format json', 'Another folder, for a script'],
  ],

  async run(given) {
    refuseWords(given);
    const { dir, format } = valuesOf(FLAGS, given.texts);
    const status = readFolder(dir, (db) => ({ ...statusOf(db), ...scheduleOf(db, Date.now()) }));
    await print([format === 'json' ? `${toJson(status)}\n` : statusText(dir, status)]);
  },
};
