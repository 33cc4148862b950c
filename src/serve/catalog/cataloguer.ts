import { lastRevision, noteProvenance } from '../../analysis/provenance.js';
import type { Database } from '../../store/database.js';
import { noteOf, setNote } from '../../store/notes.js';
import { crawlVersion, URL_ROW_COLUMNS, IS_BAD } from './catalog.js';
import { isLinked } from './referrers.js';

const ROWS_A_STEP = 20_000;
/** A page can have thousands of links. */
const PAGES_A_STEP = 2000;

const COPIED = [
  'kind',
  'outcome',
  'failure',
  'type',
  'depth',
  'bytes',
  'elapsed',
  'at',
  'isSaved',
  'target',
];
const OURS = `(${COPIED.join()})`;
const THEIRS = `(${COPIED.map((column) => `excluded.${column}`).join()})`;
/** Without the `+`, SQLite scans the table. */
const TARGET = `iif(location IS NULL, 0,
  coalesce((SELECT id FROM crawl.urls AS target WHERE coalesce(key, url) = +urls.location), 0))`;
const copy = (where: string): string =>
  `INSERT INTO entries SELECT ${URL_ROW_COLUMNS}, file NOT NULL, false, ${TARGET} FROM crawl.urls WHERE ${where}
   ON CONFLICT DO UPDATE SET ${OURS} = ${THEIRS} WHERE ${OURS} != ${THEIRS}`;

const BY_ID = 'id > ? AND id <= ?';
/** `revision > 0` lets SQLite use the partial index. */
const BY_REVISION = 'revision > ? AND revision <= ? AND revision > 0';

/** Without the `+`, SQLite scans all of `urls`. */
const LINK = `INSERT OR REPLACE INTO backlinks (rowid, targets)
  SELECT id, iif(status BETWEEN 300 AND 399, '', coalesce(links, ''))
  FROM crawl.urls LEFT JOIN crawl.responses USING (id) WHERE ${BY_REVISION} ORDER BY +id`;

const lastId = (db: Database): number => db.value<number>('SELECT max(id) FROM crawl.urls') ?? 0;
const reached = (db: Database, note: string): number => Number(noteOf(db, note) ?? 0);

/** The share of the crawl that is in the list of URLs, or in the index of links. */
export function shareDone(db: Database, part: 'listed' | 'linked'): number {
  const [last, step] =
    part === 'listed' ? [lastId(db), ROWS_A_STEP] : [lastRevision(db), PAGES_A_STEP];
  const done = reached(db, part);
  // A running crawl is always a little ahead, so within one step of it counts as done.
  return last === 0 || (done > 0 && last - done < step) ? 1 : done / last;
}

/** Only a recrawl can find that a link has been taken out of a page. */
export const isRecrawled = (db: Database): boolean =>
  db.value('SELECT 1 FROM crawl.visits LIMIT 1') !== undefined;

/** Updates browse.db from its crawl, in short steps that each commit how far they came. */
export class Cataloguer {
  private sweep = { version: '', after: 0, end: 0 };

  constructor(private readonly db: Database) {}

  /** Copies some new URLs and outcomes, and tells whether more are left. */
  list(): boolean {
    const { db } = this;
    // The first pass copies each row as it is now, so only later revisions need to be copied again.
    if (noteOf(db, 'revised') === undefined) setNote(db, 'revised', String(lastRevision(db)));
    const hasMore = this.advance('listed', lastId(db), ROWS_A_STEP, copy(BY_ID));
    return this.advance('revised', lastRevision(db), ROWS_A_STEP, copy(BY_REVISION)) || hasMore;
  }

  /** Indexes the links of some new outcomes, and tells whether more are left. */
  link(): boolean {
    return this.advance('linked', lastRevision(this.db), PAGES_A_STEP, LINK);
  }

  /**
   * Compares some rows with the crawl's, until all have been seen since its last write. A lowered
   * depth, a skip, a return to the queue, a failed visit, a kept copy's redirect and the loss of a
   * last link get no revision, so nothing else would find them.
   */
  compare(): void {
    const { db } = this;
    if (this.sweep.after >= this.sweep.end) {
      // Whether a row is linked depends on others, so a pass that has changed any is made again.
      const version = [
        crawlVersion(db),
        reached(db, 'linked'),
        db.value('SELECT total_changes()'),
      ].join();
      if (version === this.sweep.version) return;
      this.sweep = { version, after: 0, end: reached(db, 'listed') };
    }
    const range = [this.sweep.after, (this.sweep.after += ROWS_A_STEP)];
    db.stage(copy(BY_ID), ...range);
    const bad = `SELECT id FROM entries WHERE ${IS_BAD} AND ${BY_ID}`;
    for (const id of isRecrawled(db) ? db.ids(bad, ...range) : []) {
      const mark = 'UPDATE entries SET isUnlinked = ?1 WHERE id = ?2 AND isUnlinked != ?1';
      db.stage(mark, Number(!isLinked(db, id)), id);
    }
    db.commit();
  }

  private advance(note: string, last: number, step: number, sql: string): boolean {
    const { db } = this;
    const from = reached(db, note);
    const to = Math.min(last, from + step);
    if (to > from) {
      db.stage(sql, from, to);
      setNote(db, note, String(to));
      noteProvenance(db);
    }
    db.commit();
    return to < last;
  }
}
