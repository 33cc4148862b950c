import { constants } from 'node:fs';
import { join } from 'node:path';
import { runInterruptibly } from '../interruption.js';
import { stagingHosts } from '../store/corpus.js';
import type { Database } from '../store/database.js';
import { noteOf, setNote } from '../store/notes.js';
import { hasAccess } from '../store/read-only.js';
import {
  HAS_CONTENT,
  isWhole,
  SAVED_FILE_COLUMNS,
  savedPagesOf,
  type SavedFile,
} from '../store/saved-pages.js';
import { storedSelectors } from '../store/selectors.js';
import { readingOf, type TextOptions } from '../text/main-text/selectors.js';
import { UNREAD_FILE } from './library.js';
import { lastRevision, noteProvenance } from './provenance.js';
import { AnalysisPool } from './analysis-pool.js';

interface Pending extends SavedFile {
  readonly id: number;
  readonly revision: number;
  readonly host: string;
  readonly noindex: number;
  readonly link: string | null;
}

export interface Progress {
  readonly signal?: AbortSignal;
  readonly onPages?: (count: number) => void;
  readonly onProblem?: (url: string, problem: string) => void;
}

/**
 * Raise this with any change to what is worked out from a page's text: its terms or fingerprint.
 * Each library then analyses its pages again, and keeps its model.
 */
const ANALYSIS_VERSION = '3';

/** How many commands try a page that is too slow to read. Some files hold endless work. */
const MAX_TRIES = 3;

const versionWith = (selectors: TextOptions, staging: readonly string[]): string =>
  [ANALYSIS_VERSION, readingOf(selectors), ...staging].join(' ');

const PENDING = `SELECT id, revision, host, noindex, headers ->> 'link' AS link, ${SAVED_FILE_COLUMNS}
  FROM crawl.urls LEFT JOIN crawl.responses USING (id) WHERE ${HAS_CONTENT}`;

/** `revision > 0` lets SQLite use the partial index. */
const NEWER = 'urls.revision > 0 AND urls.revision > ?';

/**
 * Keeps a library up to date with its crawl, in two steps. `analyse` works out what each new page says.
 * `conclude` then works out what depends on all pages: duplicates and categories.
 *
 * The crawl numbers its outcomes with rising revisions. The analyser goes through them in that order
 * and commits how far it came with each batch, so it can be stopped at any time, and run beside a crawl.
 */
export class Analyser {
  private readonly pool = new AnalysisPool();
  /** The ids of the slow pages that are still to be tried again. */
  private readonly retries = new Set<number>();
  private staging: { readonly revision: number; readonly hosts: readonly string[] } | undefined;

  constructor(
    private readonly dir: string,
    private readonly db: Database,
  ) {}

  /** Saved pages that are not analysed yet. */
  get pending(): number {
    const sql = `SELECT count(*) FROM crawl.urls WHERE ${NEWER} AND ${HAS_CONTENT}`;
    return (this.db.value<number>(sql, this.reached) ?? 0) + this.readableAgain().length;
  }

  /** Saved pages whose files could not be read. */
  get unread(): number {
    const sql = `SELECT count(*) FROM documents WHERE is_unread AND is_unread = ${UNREAD_FILE}`;
    return this.db.value<number>(sql) ?? 0;
  }

  /** The other saved pages that had a problem, at the last conclusion. */
  get textless(): number {
    return Number(noteOf(this.db, 'textless') ?? 0);
  }

  /** Gives one more try to each page that was too slow for an earlier command. */
  retrySlowPages(): this {
    const sql = `SELECT id FROM documents WHERE is_unread AND is_unread - ${UNREAD_FILE} BETWEEN 1 AND ${MAX_TRIES - 1}`;
    for (const id of this.db.ids(sql)) this.retries.add(id);
    return this;
  }

  get isUpToDate(): boolean {
    return this.concluded === this.state && this.pending === 0;
  }

  async analyse({ signal, onPages, onProblem }: Progress = {}): Promise<void> {
    if (this.pending === 0) return;
    const { db } = this;
    // This is slow to load, and most commands find nothing to analyse.
    const { putDocument } = await import('./documents.js');
    const saved = savedPagesOf(this.dir, db, 'crawl');
    const version = versionWith(saved.selectors, this.stagingHosts);
    for await (const batch of this.pool.analyse(saved, this.pendingPages())) {
      // Another command has changed the selectors, and analyses the pages with them.
      if (this.version !== version) return;
      db.begin();
      // This is read again inside the transaction, since another process may be analysing the same pages.
      const reached = this.reached;
      let latest = reached;
      // The ids must rise, since FTS5 flushes its buffers whenever one is lower than the one before.
      for (const [page, document] of batch.sort(([a], [b]) => a.id - b.id)) {
        this.retries.delete(page.id);
        const isUnread = 'SELECT is_unread FROM documents WHERE id = ?';
        if (page.revision <= reached && !db.value(isUnread, page.id)) continue;
        // If the file cannot be read, the page keeps its earlier text until it can.
        if (
          document.unread === 'unreadable' &&
          db.value('SELECT 1 FROM documents WHERE id = ?', page.id)
        ) {
          db.stage('UPDATE documents SET is_unread = ? WHERE id = ?', UNREAD_FILE, page.id);
        } else {
          const isHidden = !!page.noindex && !this.stagingHosts.includes(page.host);
          putDocument(db, { ...page, isHidden }, document);
        }
        latest = Math.max(latest, page.revision);
        if (document.problem) onProblem?.(page.url, document.problem);
      }
      setNote(db, 'analysed', String(latest));
      setNote(db, 'analysis-version', version);
      // Keeping only the note's first number makes `conclude` run again. A file that has become
      // readable has no new revision, and would otherwise get no duplicates and no category.
      setNote(db, 'concluded', String(parseInt(this.concluded)));
      noteProvenance(db);
      db.commit();
      onPages?.(batch.length);
      if (signal?.aborted) return;
    }
  }

  /** Drops the pages that are gone, and works out what depends on all the others. */
  async conclude(): Promise<void> {
    const { db, state, concluded } = this;
    if (concluded === state) return;

    const [{ removeDocument }, { regroup }, { categorize }] = await Promise.all([
      import('./documents.js'),
      import('./duplicates/regroup.js'),
      import('./categories/categories.js'),
    ]);
    db.begin();
    const gone = `SELECT id FROM crawl.urls CROSS JOIN documents USING (id) WHERE ${NEWER} AND ${HAS_CONTENT} IS NOT TRUE`;
    for (const id of db.ids(gone, parseInt(concluded))) removeDocument(db, id);
    await runInterruptibly(regroup(db));
    await runInterruptibly(categorize(db));
    // It is noted, as the count takes a pass over all the pages and each command tells it.
    const textless = `SELECT count(*) FROM documents WHERE problem NOT NULL AND is_unread != ${UNREAD_FILE}`;
    setNote(db, 'textless', String(db.value(textless)));
    noteProvenance(db);
    setNote(db, 'concluded', state);
    db.commit();
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private get version(): string {
    return versionWith(storedSelectors(this.dir), this.stagingHosts);
  }

  private get stagingHosts(): readonly string[] {
    const revision = lastRevision(this.db);
    if (this.staging?.revision !== revision)
      this.staging = { revision, hosts: stagingHosts(this.db) };
    return this.staging.hosts;
  }

  /** The last revision that is analysed. It is 0 if that was done by another version or with other selectors. */
  private get reached(): number {
    const isCurrent = noteOf(this.db, 'analysis-version') === this.version;
    return isCurrent ? Number(noteOf(this.db, 'analysed') ?? 0) : 0;
  }

  /** The crawl's last revision, and the last that is analysed. */
  private get state(): string {
    return `${lastRevision(this.db)} ${this.reached}`;
  }

  /** The `state` at the last conclusion. */
  private get concluded(): string {
    return noteOf(this.db, 'concluded') ?? '0 0';
  }

  /** The pages that could not be read before, but may be now. */
  private readableAgain(): Pending[] {
    const { dir, db } = this;
    const unread = `SELECT id FROM documents WHERE is_unread
      AND (is_unread = ${UNREAD_FILE} OR id IN (SELECT value FROM json_each(?)))`;
    const sql = `${PENDING} AND id IN (${unread}) AND revision <= ?`;
    return db
      .all<Pending>(sql, JSON.stringify([...this.retries]), this.reached)
      .filter((page) => isWhole({ dir }, page) && hasAccess(join(dir, page.file), constants.R_OK));
  }

  /** Reads a few rows at a time, since one long read would keep SQLite from emptying the crawl's write-ahead log. */
  private *pendingPages(): Iterable<Pending> {
    const sql = `${PENDING} AND ${NEWER} ORDER BY revision LIMIT 256`;
    const { reached, pending } = this;
    const again = this.readableAgain();
    yield* again;
    for (let after = reached, left = pending - again.length; left > 0;) {
      const pages = this.db.all<Pending>(sql, after);
      yield* pages;
      after = pages.at(-1)?.revision ?? after;
      left = pages.length > 0 ? left - pages.length : 0;
    }
  }
}
