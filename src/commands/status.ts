import type { ClusterPlace } from '../cluster/database/crawls.js';
import { clusterStatusText, statusText } from '../terminal/summary/status.js';
import { scheduleOf, dueText } from '../recrawl/schedule.js';
import { failingText } from '../terminal/summary/changes.js';
import { readFolder } from '../store/folder.js';
import { failingOf, statusOf } from '../store/status.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { CLUSTER_FLAGS, clusterPlace } from '../terminal/flags/cluster-flags.js';
import { DIR_FLAG, valuesOf, OUTPUT_FLAG } from '../terminal/flags/flags.js';
import { print } from '../terminal/output/stdout.js';
import { toJson } from '../text/format/printable.js';

const FLAGS = {
  dir: DIR_FLAG,
  format: OUTPUT_FLAG,
  ...CLUSTER_FLAGS,
};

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
    const [status, text] = place ? await ofCluster(place) : ofFolder(dir);
    await print([format !== 'text' ? `${toJson(status)}\n` : text]);
  },
};

type Report = readonly [status: object, text: string];

function ofFolder(dir: string): Report {
  const status = readFolder(dir, (db) => ({
    ...statusOf(db),
    failing: failingOf(db),
    ...scheduleOf(db, Date.now()),
  }));
  return [status, statusText(dir, status) + failingText(status.failing, dir) + dueText(status)];
}

async function ofCluster(place: ClusterPlace): Promise<Report> {
  const status = await (await import('../cluster/status.js')).clusterStatusOf(place);
  return [status, clusterStatusText(place, status)];
}
