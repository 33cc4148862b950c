import { asapScheduler, defer, Subject, takeUntil, type Observable, type Subscription } from 'rxjs';
import type { Candidate } from '../../frontier/candidate.js';
import type { CrawlEvent } from '../../frontier/events.js';
import type { OpenFrontier } from '../../frontier/frontier.js';
import type { LeasedRequest, Visit } from '../../frontier/lease.js';
import type { Rules } from '../../frontier/rules/rules.js';
import { Alarm } from '../../frontier/scheduling/alarm.js';
import type { KnownHosts } from '../../frontier/scheduling/dispatcher.js';
import { ReleaseChannel, type DueUrl } from '../../frontier/scheduling/release-channel.js';
import type { HttpStep } from '../../web/http/http.js';
import type { Receipt } from '../commit/committer.js';
import { WorkerState } from './worker-state.js';
import { work, type WorkerOptions } from './worker.js';

/** One worker's end of a shared crawl: the URLs of the hosts that it has leased, as Observables. */
export class SharedFrontier implements OpenFrontier {
  readonly events = new Subject<CrawlEvent>();
  readonly state: WorkerState;
  readonly hosts: KnownHosts;
  readonly flushes: Observable<void>;
  readonly store: WorkerState['bodies'];
  readonly copies: WorkerState['copies'];
  readonly recall: HttpStep;
  readonly guard: HttpStep | undefined;
  queued = 0;

  private readonly channel = new ReleaseChannel(() => {
    this.pumpSoon();
    return this.state.paused ? undefined : this.state.claim(this.rules.scheduler.now());
  });
  private readonly subscription: Subscription;
  private readonly wakeUp: Alarm;
  private readonly working: Promise<void>;

  constructor(
    private readonly rules: Rules,
    options: WorkerOptions,
    /** Settles once this process's earlier crawls on the frontier have handed their hosts back. */
    earlierLeft: Promise<unknown>,
    private readonly onClose: (leaving: Promise<void>) => void,
  ) {
    this.state = new WorkerState(rules, () => this.pumpSoon());
    this.hosts = this.state.dispatcher;
    this.flushes = this.state.flushes;
    this.store = this.state.bodies;
    this.copies = this.state.copies;
    this.recall = this.copies.step;
    this.guard = this.state.guard?.step;
    this.wakeUp = new Alarm(rules.scheduler, () => this.pump());
    this.subscription = rules.paused.subscribe({
      next: (paused) => {
        this.state.paused = paused;
        this.state.commitNow.next(true);
        this.pumpSoon();
      },
      error: (error: unknown) => this.events.error(error),
    });
    this.working = earlierLeft
      .then(() => work(options, rules, this.state, (receipt) => this.update(receipt)))
      .then(
        () => this.events.complete(),
        (error: unknown) => this.events.error(error),
      );
  }

  add(seed: Candidate): void {
    this.state.add(seed);
    this.state.commitNow.next(true);
  }

  seal(): void {
    this.state.isSealed = true;
    this.state.commitNow.next(true);
  }

  release(): Observable<DueUrl> {
    return this.channel.open(() => this.pumpSoon());
  }

  releaseDeferred(): boolean {
    return false;
  }

  settle(visit: Visit, newLinks: readonly Candidate[]): void {
    const { state } = this;
    state.settle(visit, newLinks);
    this.channel.settle(visit.lease);
    this.pump();
    if (state.hostLeases.get(visit.lease.host)?.needsCommit && state.needsCommit)
      this.state.commitNow.next(true);
  }

  readonly fence: HttpStep = (next) => (request: LeasedRequest) =>
    defer(() => {
      const hostLease = request.lease && this.state.inFlight.get(request.lease);
      if (!hostLease) return next(request);
      // Again once it has a connection, as the process may have stood still since.
      const onLeaving = (): void => {
        if (hostLease.job.trustedUntil <= this.rules.scheduler.now()) hostLease.stop();
      };
      onLeaving();
      return defer(() => next({ ...request, onLeaving })).pipe(takeUntil(hostLease.cut));
    });

  private update({ crawl, events, isDrained }: Receipt): void {
    this.queued = crawl.queued;
    for (const event of events) this.events.next(event);
    this.pump();
    // A consumer of the last events may have given a seed.
    if (isDrained && !this.state.hasChanges) this.channel.complete();
  }

  finish(): void {
    if (this.state.phase === 'running') this.stop('finishing');
  }

  close(): void {
    if (this.state.phase === 'closed') return;
    this.stop('closed');
    this.state.abandon();
    this.onClose(this.working);
  }

  private stop(phase: WorkerState['phase']): void {
    this.state.phase = phase;
    this.subscription.unsubscribe();
    this.wakeUp.cancel();
    this.state.commitNow.next(true);
  }

  /** Releases all that is due, and says when to go on. */
  private pump(): void {
    if (this.state.phase !== 'running') return;
    const { state, channel } = this;
    const now = this.rules.scheduler.now();
    let at = Infinity;
    // First of all, as the process may have stood still for longer than its locks hold.
    for (const hostLease of state.hostLeases.values()) {
      if (hostLease.job.trustedUntil <= now) hostLease.stop();
      if (hostLease.phase !== 'over') at = Math.min(at, hostLease.job.trustedUntil);
    }
    const releases = (): boolean => !this.state.paused && channel.isOpen && !channel.isBlocked;
    for (let url; releases() && (url = state.peek(now));) channel.release(url);
    if (this.state.phase !== 'running') return;

    if (releases() && !state.isFull) at = Math.min(at, state.dispatcher.wakeAt ?? Infinity);
    this.wakeUp.by(at);
    if (state.isFull) state.commitNow.next(true);
  }

  private pumpSoon(): void {
    asapScheduler.schedule(() => this.pump());
  }
}
