import type { Pool, PoolClient } from 'pg';
import { UsageError } from '../../errors.js';
import type { Database } from '../../store/database.js';
import { openForWriting } from '../../store/folder.js';
import { noteOf, setNote } from '../../store/notes.js';
import { Bucket } from '../bucket.js';
import { settledRevision } from '../database/crawl-lock.js';
import { crawlAt, SNAPSHOT, type ClusterPlace, type SharedCrawl } from '../database/crawls.js';
import { inTransaction, sqlOn } from '../database/sql.js';
import { Copier, type Checkpoint, type Pulled, type PullHooks } from './copier.js';

/**
 * Copies what has changed since the folder's last pull. Each commit leaves a sound crawl folder,
 * and no snapshot lasts longer than a batch, as a long one would slow the crawl down.
 */
export async function pull(
  pool: Pool,
  place: ClusterPlace,
  dir: string,
  hooks: PullHooks,
): Promise<Pulled> {
  const first = await crawlAt(pool, place);
  const folder = openForWriting(dir);
  const bucket = new Bucket(() => false);
  try {
    const copier = new Copier(folder, dir, bucket, checkpointOf(folder.db, dir, first), hooks);
    if (noteOf(folder.db, 'run') === 'recrawl') {
      // A recrawl that found nothing due has set the queue aside, which the new URLs must join.
      folder.db.stage(`UPDATE urls SET todo = 'release' WHERE todo = 'later'`);
      setNote(folder.db, 'run', 'crawl');
    }
    // Two passes, so that a pull ends even if the crawl outruns it. The second copies the rows that
    // were done when the first began, but changed again before it reached them.
    for (let pass = 0; pass < 2; pass++) {
      const revision = await settledRevision(pool, first.id);
      copier.beginPass();
      const batch = async (db: PoolClient): Promise<boolean> =>
        copier.batch(sqlOn(db, first.id), await crawlAt(db, place), revision);
      for (let more = true; more && !hooks.isStopped();) {
        more = await inTransaction(pool, batch, SNAPSHOT);
      }
    }
    return copier.pulled;
  } finally {
    bucket.close();
    folder.close();
  }
}

function checkpointOf(db: Database, dir: string, { uuid }: SharedCrawl): Checkpoint {
  const urls = db.value<number>('SELECT max(id) FROM urls') ?? 0;
  const revision = db.value<number>('SELECT max(revision) FROM urls WHERE revision > 0') ?? 0;
  const checkpoint = JSON.parse(noteOf(db, 'pull') ?? 'null') as Checkpoint | null;
  if (urls === 0) return { uuid, after: [0, 0], urls, revision };
  const details = { remedy: 'emptyFolder' } as const;
  if (checkpoint?.uuid !== uuid) throw new UsageError(`${dir} holds another crawl`, details);
  if (checkpoint.urls !== urls || checkpoint.revision !== revision) {
    throw new UsageError(`${dir} has been crawled by itself since the last pull`, details);
  }
  return checkpoint;
}
