import { setTimeout as sleep } from 'node:timers/promises';
import type { Location } from '../analysis/derived.js';
import type { Audit } from '../audit/audit.js';
import { InterruptedError, messageOf } from '../errors.js';
import { Threads } from '../threads.js';
import type { Analysis, jobs } from './background-worker.js';

/** The pause after an audit, as a multiple of the time that it took. Without it, a running crawl would be audited nonstop. */
const REST = 3;

const thread = (): Threads<typeof jobs> =>
  new Threads(() => new URL('background-worker.js', import.meta.url));

/** Keeps browse.db, library.db and the audit up to date, each on a thread, so that no request waits. */
export class Background {
  analysis: Analysis = { pending: 0, categories: [] };
  /** Why a thread has stopped. */
  problem: string | undefined;
  private readonly threads = { catalog: thread(), library: thread(), audit: thread() };
  private audited: { result?: Audit | string; version?: string } = {};
  private nextAuditAt = 0;
  private needsLinks = false;
  private isClosed = false;

  constructor(
    private readonly dir: string,
    catalog: Location,
    private readonly library: Location,
    private readonly onError: (error: unknown) => void,
  ) {
    const onNews = (news: Partial<Analysis>): void => void Object.assign(this.analysis, news);
    this.watch(this.threads.catalog.run('catalogue', catalog));
    this.watch(this.threads.library.run('analyse', { dir, ...library }, { onNews }));
  }

  /** Starts the reverse link index, which is kept current from then on. */
  needLinks(): void {
    if (!this.needsLinks) this.watch(this.threads.catalog.run('needLinks', undefined));
    this.needsLinks = true;
  }

  /** The last audit, or why it failed. It starts another if the crawl has another `version` since. */
  auditAt(version: string): { result?: Audit | string; isCurrent: boolean } {
    const isCurrent = this.audited.version === version;
    if (!isCurrent && performance.now() >= this.nextAuditAt) void this.audit(version);
    return { result: this.audited.result, isCurrent };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(Object.values(this.threads).map((each) => each.end()));
  }

  private async audit(version: string): Promise<void> {
    this.nextAuditAt = Infinity;
    // The audit reads the library, and would otherwise analyse the same pages beside it.
    while (this.analysis.pending > 0 && !this.problem && !this.isClosed)
      await sleep(100, undefined, { ref: false });
    if (this.isClosed) return;
    const began = performance.now();
    const job = { dir: this.dir, ...this.library };
    this.audited = { result: await this.threads.audit.run('audit', job).catch(messageOf), version };
    this.nextAuditAt = performance.now() + REST * (performance.now() - began);
  }

  private watch(work: Promise<unknown>): void {
    work.catch((error: unknown) => {
      if (error instanceof InterruptedError) return;
      this.problem = `indexing stopped: ${messageOf(error)}`;
      this.onError(error);
    });
  }
}
