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
    if (!isProbe(lease)) this.add('inFlight', 1);
  }

  ended(visit: Visit): void {
    if (isProbe(visit.lease)) return;
    if (this.rules.retryOf(visit)) this.counts.retried++;
    this.counts.inFlight--;
    // Once the frontier has taken in the visit and its links.
    asapScheduler.schedule(() => this.add('inFlight', 0));
  }

  reported({ type }: CrawlEvent): void {
    this.add(type === 'failed' ? 'failed' : 'done', type === 'skipped' ? 0 : 1);
  }

  /** What was still in flight is queued again. */
  close(): void {
    this.add('inFlight', -this.counts.inFlight);
    this.progress.complete();
  }

  private add(count: keyof typeof this.counts, change: number): void {
    const { counts, frontier } = this;
    counts[count] += change;
    this.progress.next({ queued: Math.max(frontier.queued - counts.inFlight, 0), ...counts });
  }
}
