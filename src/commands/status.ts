import { print } from '../report/output.js';
import { statusText } from '../report/status.js';
import { toJson } from '../report/terminal.js';
import { readFolder } from '../store/folder.js';
import { scheduleOf } from '../store/history.js';
import { statusOf } from '../store/status.js';
import { CLUSTER_FLAGS, clusterPlace } from './cluster-flags.js';
import { refuseWords, type Command } from './command.js';
import { choice, valuesOf } from './flags.js';
import { DIR_FLAG } from './folder-flag.js';

const FLAGS = { dir: DIR_FLAG, format: choice('Output', ['text', 'json']), ...CLUSTER_FLAGS };

export const command: Command = {
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['', 'The crawl in ./crawl, even while it runs'],
    ['-o docs --format json', 'Another folder, for a script'],
    ['--cluster postgres://db/crawls', 'A shared crawl, and its workers'],
  ],

  async run(given) {
    refuseWords(given);
    const { dir, format } = valuesOf(FLAGS, given.texts);
    const place = clusterPlace(given.texts);
    if (place) return (await import('./cluster-status.js')).printStatus(place, format);
    const status = readFolder(dir, (db) => ({ ...statusOf(db), ...scheduleOf(db, Date.now()) }));
    await print([format === 'json' ? `${toJson(status)}\n` : statusText(dir, status)]);
  },
};
