import type { AnalysisPool } from './analysis-pool.js';
import type { Database } from '../../store/database.js';
import { noteOf, setNote } from '../../store/notes.js';
import {
  HAS_CONTENT,
  SAVED_FILE_COLUMNS,
  savedPagesOf,
  type SavedFile,
} from '../../store/saved-pages.js';

interface Pending extends SavedFile {
  readonly id: number;
  readonly revision: number;
  readonly noindex: number;
}

export interface Progress {
  readonly signal?: AbortSignal;
  readonly onPages?: (count: number) => void;
  readonly onProblem?: (url: string, problem: string) => void;
}

/** `revision > 0` lets SQLite use the partial index. */
const NEWER = 'urls.revision > 0 AND urls.revision > ?';

/**
 * Keeps a library up to date with its crawl. It goes through outcomes in the order of their revisions and
 * commits how far it came with each batch, so it can be stopped at any time, and run beside a crawl.
 */
export class Analyser {
  private pool: AnalysisPool | undefined;

  constructor(
    private readonly dir: string,
    private readonly db: Database,
  ) {}

  /** Saved pages that are not analysed yet. */
  get pending(): number {
    const sql = `SELECT count(*) FROM crawl.urls WHERE ${NEWER} AND ${HAS_CONTENT}`;
    return this.db.value<number>(sql, this.reached('analysed')) ?? 0;
  }

  async analyse({ signal, onPages, onProblem }: Progress = {}): Promise<void> {
    if (this.pending === 0) return;
    const { db } = this;
    const [{ AnalysisPool }, { putDocument }] = await Promise.all([
      import('./analysis-pool.js'),
      import('../documents.js'),
    ]);
    this.pool ??= new AnalysisPool(savedPagesOf(this.dir, db, 'crawl'));
    for await (const batch of this.pool.map('analyse', this.pendingPages())) {
      db.begin();
      // Another process may be at the same work.
      const reached = this.reached('analysed');
      for (const [page, document] of batch) {
        if (page.revision <= reached) continue;
        putDocument(db, page, document);
        setNote(db, 'analysed', String(page.revision));
        if (document.problem) onProblem?.(page.url, document.problem);
      }
      db.commit();
      onPages?.(batch.length);
      if (signal?.aborted) return;
    }
  }

  /** Drops the pages that are gone, and works out what depends on all the others. */
  async conclude(): Promise<void> {
    const { db } = this;
    const latest = db.value<number>('SELECT max(revision) FROM crawl.urls WHERE revision > 0') ?? 0;
    const analysed = this.reached('analysed');
    const state = `${latest} ${analysed}`;
    const before = noteOf(db, 'concluded') ?? '0 0';
    if (before === state) return;

    const [{ removeDocument }, { regroup }, { categorize }] = await Promise.all([
      import('../documents.js'),
      import('../duplicates/duplicates.js'),
      import('../categories/categories.js'),
    ]);
    db.begin();
    const gone = `SELECT id FROM crawl.urls WHERE ${NEWER} AND file IS NOT NULL AND ${HAS_CONTENT} IS NOT TRUE`;
    for (const { id } of db.all<{ id: number }>(gone, parseInt(before))) removeDocument(db, id);
    regroup(db);
    categorize(db);
    setNote(db, 'concluded', state);
    db.commit();
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }

  private reached(note: string): number {
    return Number(noteOf(this.db, note) ?? 0);
  }

  /** A few at a time, so that no long read keeps the crawl's log from being written back. */
  private *pendingPages(): Iterable<Pending> {
    const sql = `SELECT id, revision, noindex, ${SAVED_FILE_COLUMNS}
      FROM crawl.urls LEFT JOIN crawl.responses USING (id)
      WHERE ${NEWER} AND ${HAS_CONTENT} ORDER BY revision LIMIT 256`;
    for (let after = this.reached('analysed'), left = this.pending; left > 0;) {
      const pages = this.db.all<Pending>(sql, after);
      yield* pages;
      after = pages.at(-1)?.revision ?? after;
      left = pages.length > 0 ? left - pages.length : 0;
    }
  }
}
