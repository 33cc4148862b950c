import { Piscina } from 'piscina';
import type { Audit } from '../audit/audit.js';
import { messageOf } from '../errors.js';
import type * as Worker from './jobs-worker.js';

type Name = 'read' | 'auditFolder' | 'records';

export interface AuditState {
  /** The last that was finished, or why it failed. */
  readonly result: Audit | string | undefined;
  /** A later one is under way. */
  readonly isRunning: boolean;
}

/** Threads for the views that take long to work out, so that no other request waits for them. */
export class Jobs {
  /** Only one audit runs at a time, so the other thread stays free. */
  private readonly pool = new Piscina({
    filename: new URL('jobs-worker.js', import.meta.url).href,
    minThreads: 0,
    maxThreads: 2,
    idleTimeout: 60_000,
  });
  private audited: AuditState & { version?: number } = { result: undefined, isRunning: false };

  constructor(private readonly dir: string) {}

  run<Job extends Name>(
    name: Job,
    input: Parameters<(typeof Worker)[Job]>[0],
  ): Promise<Awaited<ReturnType<(typeof Worker)[Job]>>> {
    return this.pool.run(input, { name }) as Promise<Awaited<ReturnType<(typeof Worker)[Job]>>>;
  }

  /** What is known so far. It starts an audit if the crawl has another `version` than at the last. */
  audit(version: number): AuditState {
    if (!this.audited.isRunning && this.audited.version !== version) {
      this.audited = { ...this.audited, isRunning: true };
      void this.run('auditFolder', this.dir)
        .catch(messageOf)
        .then((result) => (this.audited = { result, isRunning: false, version }));
    }
    return this.audited;
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
