import { asapScheduler, defer, Subject, takeUntil, type Observable, type Subscription } from 'rxjs';
import { clusterError } from '../database/connection.js';
import type { Http } from '../../web/http/http.js';
import { Alarm } from '../../frontier/scheduling/alarm.js';
import type { Candidate } from '../../frontier/candidate.js';
import type { CrawlEvent } from '../../frontier/events.js';
import type { Lease, OpenFrontier, Rules, Visit } from '../../frontier/frontier.js';
import { ReleaseChannel } from '../../frontier/scheduling/release-channel.js';
import { Signal } from './signal.js';
import { WorkerState } from './worker-state.js';
import { work, type Address, type Owner } from './worker.js';

/** The longest that an outcome waits for others to share its commit. */
const COMMIT_WITHIN = 100;
/** Hosts that wait hold no slot, so slots alone would not bound a worker's turns. */
const TURNS_A_SLOT = 16;

/** One worker's end of a shared crawl: its turns' URLs as Observables. */
export class SharedFrontier implements OpenFrontier, Owner {
  readonly events = new Subject<CrawlEvent>();
  readonly bells = { commit: new Signal(), take: new Signal() };
  readonly desk: WorkerState;
  readonly flushes: Observable<void>;
  readonly store: WorkerState['bodies'];
  phase: Owner['phase'] = 'running';
  isSealed = false;
  queued = 0;

  private readonly channel = new ReleaseChannel(() => this.nudge());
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
    this.desk = new WorkerState(rules, () => this.nudge());
    this.flushes = this.desk.flushes;
    this.store = this.desk.bodies;
    this.wakeUp = new Alarm(rules.scheduler, () => this.pump());
    this.commitDue = new Alarm(rules.scheduler, () => this.bells.commit.ring());
    this.subscription = rules.paused.subscribe({
      next: (paused) => {
        this.paused = paused;
        if (!paused) this.nudge();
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
   * A turn that has not begun is counted on to fill as many slots as a host may have. Those of one
   * that is closing count as free, so that the next turn is ready when they are.
   */
  get hasFreeSlots(): boolean {
    const { turns, dispatcher, isFull } = this.desk;
    const { concurrency, hostConcurrency } = this.rules;
    if (this.paused || isFull || turns.size >= TURNS_A_SLOT * concurrency) return false;
    let free = concurrency - dispatcher.running;
    for (const { phase, running } of turns.values()) {
      if (phase === 'new') free -= hostConcurrency;
      else if (phase === 'closing') free += running;
    }
    return free > 0;
  }

  add(candidate: Candidate): void {
    this.desk.add(candidate);
    if (candidate.root === 'given') this.bells.commit.ring();
  }

  seal(): void {
    this.isSealed = true;
    this.bells.commit.ring();
  }

  release(after?: Lease): Observable<Lease> {
    return this.channel.after(after);
  }

  settle(visit: Visit): void {
    const { desk } = this;
    desk.settle(visit);
    this.channel.passTo(visit.lease);
    this.pump();
    if (desk.turns.get(visit.lease.host)?.isShort) this.bells.commit.ring();
  }

  fence(http: Http): Http {
    return (request) =>
      defer(() => {
        const turn = this.desk.flights.get(request.onSent)?.turn;
        if (!turn) return http(request);
        if (turn.trustedUntil <= this.rules.scheduler.now()) turn.stop();
        return defer(() => http(request)).pipe(takeUntil(turn.cut));
      });
  }

  update(queued: number, events: readonly CrawlEvent[] = []): void {
    this.queued = queued;
    for (const event of events) this.events.next(event);
    this.pump();
  }

  drained(): void {
    // A consumer of the last events may have given a seed.
    if (!this.desk.hasChanges) this.channel.complete();
  }

  finish(): void {
    if (this.phase === 'running') this.stop('finishing');
  }

  close(): void {
    if (this.phase === 'closed') return;
    this.stop('closed');
    this.desk.abandon();
    this.onClose(this.working);
  }

  private stop(phase: Owner['phase']): void {
    this.phase = phase;
    this.subscription.unsubscribe();
    this.wakeUp.cancel();
    this.commitDue.cancel();
    this.bells.commit.ring();
  }

  /** Releases all that is due, and says when to go on. */
  private pump(): void {
    if (this.phase !== 'running') return;
    const { desk, channel, bells } = this;
    const now = this.rules.scheduler.now();
    let at = Infinity;
    // First of all, as the process may have stood still for longer than its locks hold.
    for (const turn of desk.turns.values()) {
      if (turn.trustedUntil <= now) turn.stop();
      if (turn.phase !== 'over') at = Math.min(at, turn.trustedUntil);
    }
    const releases = (): boolean => !this.paused && channel.isOpen;
    for (let lease; releases() && (lease = desk.next(now));) channel.next(lease);
    if (this.phase !== 'running') return;

    if (releases() && !desk.isFull) at = Math.min(at, desk.dispatcher.wakeAt ?? Infinity);
    this.wakeUp.by(at);
    if (desk.isFull) bells.commit.ring();
    else if (desk.hasChanges) this.commitDue.by(now + COMMIT_WITHIN);
    if (this.hasFreeSlots) bells.take.ring();
  }

  private nudge(): void {
    asapScheduler.schedule(() => this.pump());
  }
}
