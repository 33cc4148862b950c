import { fork, type ChildProcess } from 'node:child_process';
import type { Audit } from '../audit/audit.js';
import { messageOf } from '../errors.js';

export interface AuditState {
  /** The last finished audit, or the reason why it failed. */
  readonly result: Audit | string | undefined;
  /** The crawl has not changed since. */
  readonly isCurrent: boolean;
}

/** The pause after an audit, as a multiple of the time that it took. Without it, a running crawl would be audited nonstop. */
const REST = 3;

/** Audits a crawl in a process of its own. A thread would not do: ending one that is inside SQLite aborts the program. */
export class Auditor {
  private last: { result?: Audit | string; version?: string } = {};
  private restUntil = 0;
  private running: ChildProcess | undefined;

  constructor(
    private readonly dir: string,
    private readonly crawlFile: string,
  ) {}

  /** What is known so far. It starts an audit if the crawl has another `version` than at the last. */
  stateAt(version: string): AuditState {
    const isCurrent = this.last.version === version;
    if (!isCurrent && !this.running && performance.now() >= this.restUntil) this.start(version);
    return { result: this.last.result, isCurrent };
  }

  close(): void {
    this.running?.kill();
  }

  private start(version: string): void {
    const began = performance.now();
    let result: AuditState['result'];
    this.running = fork(new URL('audit-worker.js', import.meta.url), [this.dir, this.crawlFile], {
      serialization: 'advanced',
      stdio: 'ignore',
    })
      .on('message', (sent) => (result = sent as Audit | string))
      .on('error', (error) => (result = messageOf(error)))
      .on('close', (code, signal) => {
        this.running = undefined;
        this.last = { result: result ?? `its process ended with ${signal ?? code}`, version };
        this.restUntil = performance.now() + REST * (performance.now() - began);
      });
  }
}
