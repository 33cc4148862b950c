import { placeLabel, withCluster } from '../cluster/database/crawls.js';
import { pull } from '../cluster/pull/pull.js';
import { UsageError } from '../errors.js';
import { lossIn, lossText } from '../scrape/losses.js';
import { defineCommand, FAILED, INTERRUPTED } from '../terminal/command.js';
import { CLUSTER_FLAGS, clusterPlace } from '../terminal/flags/cluster-flags.js';
import { DIR_FLAG } from '../terminal/flags/flags.js';
import { flagNotes } from '../terminal/flags/stored-flags.js';
import { pullSummary } from '../terminal/summary/status.js';
import { oneLine } from '../text/format/printable.js';

export const command = defineCommand({
  usage: '--cluster URL',
  flags: { ...CLUSTER_FLAGS, dir: DIR_FLAG },
  examples: [
    ['--cluster postgres://db/crawls', 'Into ./crawl; run again for what is new'],
    ['--cluster postgres://db/crawls --name docs -o docs', 'Another crawl, into another folder'],
  ],

  async run({ dir }, terminal, { texts }) {
    const place = clusterPlace(texts);
    if (!place) throw new UsageError('name the database with --cluster postgres://…');
    const pulled = await withCluster(place, async (pool) => {
      // While the signal has a subscriber, Ctrl-C only sets `isInterrupted`, and the pull stops cleanly.
      const listening = terminal.stop.subscribe();
      return pull(pool, place, dir, {
        isStopped: () => terminal.isInterrupted,
        notesFor: flagNotes,
      }).finally(() => listening.unsubscribe());
    });
    terminal.tell(...pullSummary(pulled, placeLabel(place), dir, terminal.isInterrupted));
    const loss = lossIn(dir);
    if (loss)
      terminal.tell(
        oneLine(
          `Not done: ${lossText(loss)}. If the change is real, "recrawl --all --force" on the cluster takes it`,
        ),
      );
    return terminal.isInterrupted ? INTERRUPTED : loss ? FAILED : 0;
  },
});
