import { print } from '../terminal/output/output.js';
import { statusText } from '../pipeline/report/status.js';
import { toJson } from '../text/format/printable.js';
import { readFolder } from '../store/folder.js';
import { scheduleOf } from '../recrawl/history.js';
import { statusOf } from '../store/status.js';
import { CLUSTER_FLAGS, clusterPlace } from '../terminal/flags/cluster-flags.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { choice, valuesOf } from '../terminal/flags/flags.js';
import { DIR_FLAG } from '../terminal/flags/folder-flag.js';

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
    if (place) return (await import('../terminal/cluster-status.js')).printStatus(place, format);
    const status = readFolder(dir, (db) => ({ ...statusOf(db), ...scheduleOf(db, Date.now()) }));
    await print([format === 'json' ? `${toJson(status)}\n` : statusText(dir, status)]);
  },
};
