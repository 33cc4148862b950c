import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.js';
import { Analyser } from '../analysis/analyser.js';
import { openLibrary } from '../analysis/library.js';
import type { Database } from '../store/database.js';
import { savedPagesOf, type SavedPages } from '../store/saved-pages.js';
import { PdfReader } from '../web/pdf/pdf-reader.js';

/** How long an answer waits for the analysis of new pages. Past that, it is given as partial. */
const PATIENCE = 500;

/** A crawl folder's library, which catches up with the crawl in the background whenever it is read. */
export class FollowedLibrary {
  readonly db: Database;
  readonly analyser: Analyser;
  readonly pdfs = new PdfReader();
  private readonly closing = new AbortController();
  private answering: Promise<void> | undefined;
  private catchingUp: Promise<void> | undefined;

  constructor(
    private readonly dir: string,
    private readonly warn: (message: string) => void,
  ) {
    this.db = openLibrary(dir, { onRebuild: warn });
    this.analyser = new Analyser(dir, this.db).retrySlowPages();
    void this.catchUp();
  }

  get saved(): SavedPages {
    return savedPagesOf(this.dir, this.db, 'crawl');
  }

  read<T>(use: (library: this) => T | Promise<T>): Promise<T> {
    const patience = sleep(PATIENCE, undefined, { ref: false });
    const answer = Promise.race([this.catchUp(), patience]).then(() => use(this));
    this.answering = Promise.allSettled([this.answering, answer]).then(() => {});
    return answer;
  }

  /** Resolves once all the pages that the folder holds by now can be found. */
  async caughtUp(): Promise<void> {
    // A pass that is under way may have begun before the last of them came.
    await this.catchingUp;
    await this.catchUp();
  }

  /** Waits for the answers that are under way, then closes the library. */
  async close(): Promise<void> {
    await this.answering;
    this.closing.abort();
    await this.catchingUp;
    await Promise.all([this.analyser.close(), this.pdfs.close()]);
    this.db.close();
  }

  private catchUp(): Promise<void> {
    const { signal } = this.closing;
    return (this.catchingUp ??= this.analyser
      .analyse({ signal })
      .then(() => (signal.aborted ? undefined : this.analyser.conclude()))
      .catch((error: unknown) => this.warn(`analysis stopped: ${messageOf(error)}`))
      .finally(() => (this.catchingUp = undefined)));
  }
}
