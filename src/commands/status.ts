import type { ClusterPlace } from '../cluster/database/crawls.js';
import { UsageError } from '../errors.js';
import { dueText, scheduleOf } from '../recrawl/schedule.js';
import { readFolder } from '../store/folder.js';
import { noteOf } from '../store/notes.js';
import { parkedShapesOf } from '../store/parked.js';
import { failingOf, statusOf } from '../store/status.js';
import { defineCommand } from '../terminal/command.js';
import { CLUSTER_FLAGS, clusterPlace } from '../terminal/flags/cluster-flags.js';
import { DIR_FLAG, OUTPUT_FLAG } from '../terminal/flags/flags.js';
import { parseSeed } from '../terminal/input/seed-url.js';
import { clusterStatusText, statusText } from '../terminal/summary/status.js';
import { explainUrl } from '../terminal/summary/url-status.js';
import { toJson } from '../text/format/printable.js';

export const command = defineCommand({
  usage: '[url]',
  takesWords: true,
  flags: {
    dir: DIR_FLAG,
    format: OUTPUT_FLAG,
    ...CLUSTER_FLAGS,
  },
  examples: [
    ['', 'The crawl in ./crawl, even while it runs'],
    ['https://example.com/a?b=1', 'Why a URL was fetched, skipped or never seen'],
    ['-o docs --format json', 'Another folder, for a script'],
    ['--cluster postgres://db/crawls', 'A shared crawl, and its workers'],
  ],

  async run({ dir, format }, terminal, { texts, words }) {
    const place = clusterPlace(texts);
    const [url] = words.map(parseSeed);
    if (words.length > 1) throw new UsageError('name one URL; a crawl folder is named with --dir');
    if (url && place)
      throw new UsageError('a URL is explained from a crawl folder, which "rxcrawl pull" makes');
    const [status, text] = place
      ? await ofCluster(place)
      : url
        ? explainUrl(dir, url)
        : ofFolder(dir);
    await terminal.print([format !== 'text' ? `${toJson(status)}\n` : text]);
  },
});

type Report = readonly [status: object, text: string];

function ofFolder(dir: string): Report {
  const status = readFolder(dir, (db) => ({
    ...statusOf(db),
    parked: parkedShapesOf(db),
    failing: failingOf(db),
    hasOwnPipeline: !!noteOf(db, 'pipeline'),
    ...scheduleOf(db, Date.now()),
  }));
  return [status, statusText(dir, status) + dueText(status)];
}

async function ofCluster(place: ClusterPlace): Promise<Report> {
  const status = await (await import('../cluster/status.js')).clusterStatusOf(place);
  return [status, clusterStatusText(place, status)];
}
