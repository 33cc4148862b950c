import { placeLabel, withCluster } from '../cluster/database/crawls.js';
import type { ChangedUrl } from '../cluster/pull/copy.js';
import { pull } from '../cluster/pull/pull.js';
import { pullSummary } from '../cluster/report.js';
import { DEFAULTS } from '../defaults.js';
import { UsageError } from '../errors.js';
import { firstPlan, withBounds } from '../frontier/calendar/plan.js';
import { SqliteCalendar } from '../frontier/calendar/sqlite-calendar.js';
import type { Database } from '../store/database.js';
import { noteOf, setNote } from '../store/notes.js';
import { isOnlySitemap } from '../store/roles.js';
import { INTERRUPTED, refuseWords, type Command } from '../terminal/command.js';
import { CLUSTER_FLAGS, clusterPlace } from '../terminal/flags/cluster-flags.js';
import { valuesOf } from '../terminal/flags/flags.js';
import { DIR_FLAG } from '../terminal/flags/folder-flag.js';
import { flagNotes } from '../terminal/flags/stored-flags.js';
import { interrupt } from '../terminal/interrupt.js';
import type { Headers } from '../web/http/http.js';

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
      const listening = stop.signal.subscribe();
      return pull(pool, place, dir, {
        isStopped: () => stop.happened,
        stage(db, { flags }, outcomes) {
          for (const note of Object.entries(flagNotes(flags ?? {}))) setNote(db, ...note);
          plan(db, outcomes);
        },
      }).finally(() => listening.unsubscribe());
    });
    process.stderr.write(pullSummary(pulled, placeLabel(place), dir, stop.happened));
    return stop.happened ? INTERRUPTED : 0;
  },
};

/** Gives each page the due time that a crawl into the folder would have given it. */
function plan(db: Database, outcomes: readonly ChangedUrl[]): void {
  const calendar = new SqliteCalendar(db);
  // A recrawl applies its own bounds to all plans, unless this note says that they have them.
  const bounds = `${DEFAULTS.minInterval} ${DEFAULTS.maxInterval}`;
  setNote(db, 'bounds', (noteOf(db, 'bounds') ?? bounds) === bounds ? bounds : 'mixed');
  for (const row of outcomes) {
    if (row.state === 'skipped') continue;
    const at = row.fetched_at ?? 0;
    const headers = JSON.parse(row.headers ?? '{}') as Headers;
    const modifiedAt = Date.parse(headers['last-modified'] ?? '') || undefined;
    calendar.setPlan(
      row.id,
      isOnlySitemap(row)
        ? withBounds({ checkedAt: at, interval: 0, dueAt: at }, DEFAULTS)
        : firstPlan(at, modifiedAt, DEFAULTS),
    );
  }
}
