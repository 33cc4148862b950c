import { asapScheduler, defer, Subject, takeUntil, type Observable, type Subscription } from 'rxjs';
import type { Candidate } from '../../frontier/candidate.js';
import type { CrawlEvent } from '../../frontier/events.js';
import type { OpenFrontier } from '../../frontier/frontier.js';
import type { Lease, LeasedRequest, Visit } from '../../frontier/lease.js';
import type { Rules } from '../../frontier/rules/rules.js';
import { Alarm } from '../../frontier/scheduling/alarm.js';
import type { KnownHosts } from '../../frontier/scheduling/dispatcher.js';
import { ReleaseChannel, type DueUrl } from '../../frontier/scheduling/release-channel.js';
import type { HttpStep } from '../../web/http/http.js';
import { clusterError } from '../database/connection.js';
import { Signal } from './signal.js';
import { WorkerState } from './worker-state.js';
import { work, type Address, type Owner } from './worker.js';

/** The longest that an outcome waits for others to share its commit. */
const COMMIT_WITHIN = 100;
/** Hosts that wait hold no slot, so slots alone would not bound a worker's host leases. */
const HOSTS_A_SLOT = 16;

/** One worker's end of a shared crawl: the URLs of the hosts that it has leased, as Observables. */
export class SharedFrontier implements OpenFrontier, Owner {
  readonly events = new Subject<CrawlEvent>();
  readonly signals = { commit: new Signal(), take: new Signal() };
  readonly state: WorkerState;
  readonly hosts: KnownHosts;
  readonly flushes: Observable<void>;
  readonly store: WorkerState['bodies'];
  phase: Owner['phase'] = 'running';
  isSealed = false;
  queued = 0;

  private readonly channel = new ReleaseChannel();
  private readonly subscription: Subscription;
  private readonly wakeUp: Alarm;
  private readonly commitDue: Alarm;
  private readonly working: Promise<void>;
  private paused = false;

  constructor(
    private readonly rules: Rules,
    address: Address,
    /** Those who had this frontier before have left. */
    vacant: Promise<unknown>,
    private readonly onClose: (leaving: Promise<void>) => void,
  ) {
    this.state = new WorkerState(rules, () => this.pumpSoon());
    this.hosts = this.state.dispatcher;
    this.flushes = this.state.flushes;
    this.store = this.state.bodies;
    this.wakeUp = new Alarm(rules.scheduler, () => this.pump());
    this.commitDue = new Alarm(rules.scheduler, () => this.signals.commit.raise());
    this.subscription = rules.paused.subscribe({
      next: (paused) => {
        this.paused = paused;
        if (!paused) this.pumpSoon();
      },
      error: (error: unknown) => this.events.error(error),
    });
    this.working = vacant
      .then(() => work(address, rules, this))
      .then(
        () => this.events.complete(),
        (error: unknown) => this.events.error(clusterError(address.url, error)),
      );
  }

  /**
   * A host lease that has not begun is counted on to fill as many slots as a host may have. Those of one
   * that is closing count as free, so that the next host lease is ready when they are.
   */
  get hasFreeSlots(): boolean {
    const { hostLeases, flights, isFull } = this.state;
    const { concurrency, hostConcurrency } = this.rules;
    if (this.paused || isFull || hostLeases.size >= HOSTS_A_SLOT * concurrency) return false;
    let free = concurrency - flights.size;
    for (const { phase, running } of hostLeases.values()) {
      if (phase === 'new') free -= hostConcurrency;
      else if (phase === 'closing') free += running;
    }
    return free > 0;
  }

  add(seed: Candidate): void {
    this.state.add(seed);
    this.signals.commit.raise();
  }

  seal(): void {
    this.isSealed = true;
    this.signals.commit.raise();
  }

  release(): Observable<DueUrl> {
    return this.channel.open(() => this.pumpSoon());
  }

  claim(): Lease | undefined {
    const lease = this.paused ? undefined : this.state.claim(this.rules.scheduler.now());
    this.channel.claim(lease);
    this.pumpSoon();
    return lease;
  }

  releaseDeferred(): boolean {
    return false;
  }

  settle(visit: Visit, newLinks: readonly Candidate[]): void {
    const { state } = this;
    state.settle(visit, newLinks);
    this.channel.settle(visit.lease);
    this.pump();
    if (state.hostLeases.get(visit.lease.host)?.isShort) this.signals.commit.raise();
  }

  readonly fence: HttpStep = (next) => (request: LeasedRequest) =>
    defer(() => {
      const hostLease = request.lease && this.state.flights.get(request.lease);
      if (!hostLease) return next(request);
      if (hostLease.trustedUntil <= this.rules.scheduler.now()) hostLease.stop();
      return defer(() => next(request)).pipe(takeUntil(hostLease.cut));
    });

  update(queued: number, events: readonly CrawlEvent[] = []): void {
    this.queued = queued;
    for (const event of events) this.events.next(event);
    this.pump();
  }

  drained(): void {
    // A consumer of the last events may have given a seed.
    if (!this.state.hasChanges) this.channel.complete();
  }

  finish(): void {
    if (this.phase === 'running') this.stop('finishing');
  }

  close(): void {
    if (this.phase === 'closed') return;
    this.stop('closed');
    this.state.abandon();
    this.onClose(this.working);
  }

  private stop(phase: Owner['phase']): void {
    this.phase = phase;
    this.subscription.unsubscribe();
    this.wakeUp.cancel();
    this.commitDue.cancel();
    this.signals.commit.raise();
  }

  /** Releases all that is due, and says when to go on. */
  private pump(): void {
    if (this.phase !== 'running') return;
    const { state, channel, signals } = this;
    const now = this.rules.scheduler.now();
    let at = Infinity;
    // First of all, as the process may have stood still for longer than its locks hold.
    for (const hostLease of state.hostLeases.values()) {
      if (hostLease.trustedUntil <= now) hostLease.stop();
      if (hostLease.phase !== 'over') at = Math.min(at, hostLease.trustedUntil);
    }
    const releases = (): boolean => !this.paused && channel.isOpen && !channel.isBlocked;
    for (let url; releases() && (url = state.peek(now));) channel.release(url);
    if (this.phase !== 'running') return;

    if (releases() && !state.isFull) at = Math.min(at, state.dispatcher.wakeAt ?? Infinity);
    this.wakeUp.by(at);
    if (state.isFull) signals.commit.raise();
    else if (state.hasChanges) this.commitDue.by(now + COMMIT_WITHIN);
    if (this.hasFreeSlots) signals.take.raise();
  }

  private pumpSoon(): void {
    asapScheduler.schedule(() => this.pump());
  }
}
