import { placeLabel, withCluster } from '../cluster/database/crawls.js';
import { pull } from '../cluster/pull/pull.js';
import { pullSummary } from '../terminal/summary/status.js';
import { UsageError } from '../errors.js';
import { INTERRUPTED, refuseWords, type Command } from '../terminal/command.js';
import { CLUSTER_FLAGS, clusterPlace } from '../terminal/flags/cluster-flags.js';
import { DIR_FLAG, valuesOf } from '../terminal/flags/flags.js';
import { flagNotes } from '../terminal/flags/stored-flags.js';
import { interrupt } from '../terminal/interrupt.js';

const FLAGS = { ...CLUSTER_FLAGS, dir: DIR_FLAG };

export const command: Command = {
  usage: '--cluster URL [options]',
  flags: FLAGS,
  examples: [
    ['--cluster postgres://db/crawls', 'Into ./crawl; run again for what is new'],
    ['--cluster postgres://db/crawls --name docs -o docs', 'Another crawl, into another folder'],
  ],

  async run(given) {
    const place = clusterPlace(given.texts);
    if (!place) throw new UsageError('name the database with --cluster postgres://…');
    refuseWords(given);
    const { dir } = valuesOf(FLAGS, given.texts);
    const stop = interrupt();
    const pulled = await withCluster(place, async (pool) => {
      // While the signal has a subscriber, Ctrl-C only sets `happened`, and the pull stops cleanly.
      const listening = stop.signal.subscribe();
      return pull(pool, place, dir, {
        isStopped: () => stop.happened,
        notesFor: flagNotes,
      }).finally(() => listening.unsubscribe());
    });
    process.stderr.write(pullSummary(pulled, placeLabel(place), dir, stop.happened));
    return stop.happened ? INTERRUPTED : 0;
  },
};
