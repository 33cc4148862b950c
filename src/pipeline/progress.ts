import { asapScheduler, Subject, type Observer } from 'rxjs';
import type { CrawlEvent } from '../frontier/events.js';
import type { OpenFrontier } from '../frontier/frontier.js';
import { isProbe, type Lease, type Visit } from '../frontier/lease.js';
import type { Rules } from '../frontier/rules/rules.js';

/** A crawl's counts, for this run. */
export interface Progress {
  /** URLs that wait for their turn, or for a retry. */
  readonly queued: number;
  readonly inFlight: number;
  /** URLs that have been fetched, with any status. */
  readonly done: number;
  readonly failed: number;
  /** Attempts that were given a new due time. */
  readonly retried: number;
}

/** Counts what passes through a frontier, and tells an observer. */
export class ProgressMeter {
  private readonly counts = { inFlight: 0, done: 0, failed: 0, retried: 0 };
  private readonly progress = new Subject<Progress>();

  constructor(
    private readonly frontier: Pick<OpenFrontier, 'queued'>,
    private readonly rules: Rules,
    observer: Partial<Observer<Progress>> | ((progress: Progress) => void),
  ) {
    this.progress.subscribe(observer);
  }

  began(lease: Lease): void {
    if (isProbe(lease)) return;
    this.counts.inFlight++;
    this.publish();
  }

  ended(visit: Visit): void {
    if (isProbe(visit.lease)) return;
    if (this.rules.retryOf(visit)) this.counts.retried++;
    this.counts.inFlight--;
    // The queue's length is right only once the frontier has taken in the visit and its links.
    asapScheduler.schedule(() => this.publish());
  }

  reported({ type }: CrawlEvent): void {
    if (type === 'fetched') this.counts.done++;
    if (type === 'failed') this.counts.failed++;
    this.publish();
  }

  /** What was still in flight is queued again. */
  close(): void {
    this.counts.inFlight = 0;
    this.publish();
    this.progress.complete();
  }

  private publish(): void {
    const { counts, frontier } = this;
    this.progress.next({ queued: Math.max(frontier.queued - counts.inFlight, 0), ...counts });
  }
}
