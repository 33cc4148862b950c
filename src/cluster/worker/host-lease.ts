import { randomUUID } from 'node:crypto';
import { Subject } from 'rxjs';
import { PageError } from '../../errors.js';
import { queueOrder, type Entry } from '../../frontier/storage/url-store.js';
import type { Rules } from '../../frontier/rules/rules.js';
import type { Dispatcher } from '../../frontier/scheduling/dispatcher.js';
import { HostClock, type Pace } from '../../frontier/scheduling/host-clock.js';
import type { HostHealth } from '../../frontier/scheduling/host-gate.js';
import type { Host } from '../../frontier/scheduling/host.js';
import type { HostState, LoadedHostState } from '../database/host-table.js';
import { digestOf } from '../database/rows.js';
import type { Claim } from '../database/url-table.js';
import type { HostJob } from './jobs.js';

/** A host lease claims no more URLs than its delay lets it fetch in this time. */
const PREFETCH_TIME = 2000;
/** A host that is due later than this waits in BullMQ, and not in a worker. */
const LONGEST_WAIT = 1000;

/** What a host lease tells the database, and asks of it, in one commit. */
export interface LeaseReport extends HostState, Claim {
  readonly origin: string;
  readonly trustedUntil: number;
  /** It has nothing in hand, so it ends unless it gets some. */
  readonly isIdle: boolean;
  readonly isOver: boolean;
}

type SavedState = Pick<HostState, 'pace' | 'health' | 'experience' | 'isSurveyed'>;

/** A redirect's target, then breadth-first. */
const inOrder = (a: Entry, b: Entry): number =>
  Number(!a.redirects) - Number(!b.redirects) || queueOrder(a, b);

/** A time during which one worker alone may ask one host. */
export class HostLease {
  /** Claimed URLs that have not been released. */
  readonly queue: Entry[] = [];
  /** Every URL in its hands, until the outcome is on its way to the database. */
  readonly held = new Set<number>();
  readonly retrying = new Set<number>();
  /** Fails when the host lease is cut short, and its requests with it. */
  readonly cut = new Subject<never>();
  /** A few that the host has served, by which to tell whether it is down. */
  pages: readonly string[] = [];
  /** How many of its requests are in flight. */
  running = 0;
  /** Fences its commits. */
  readonly token = randomUUID();
  /** `closing` takes no more URLs, and `over` sends no more requests. */
  phase: 'new' | 'open' | 'closing' | 'over' = 'new';
  private host: Host | undefined;
  private begunAt = 0;
  private storedHealth: string | undefined;
  private storedExperience: string | undefined;
  /** What it stored last, once it is over. */
  private last: SavedState | undefined;

  constructor(
    readonly job: HostJob,
    private readonly rules: Rules,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** When its host may next be asked. */
  get dueAt(): number {
    const at = Math.max(this.host?.clock.dueAt ?? 0, this.host?.gate.health.probe?.dueAt ?? 0);
    return at < Infinity ? at : 0;
  }

  /** Whether it would soon leave a slot empty, without a commit. */
  get needsCommit(): boolean {
    if (this.phase === 'closing') return this.running + this.retrying.size === 0;
    return this.phase !== 'open' || this.queue.length < this.prefetch / 4;
  }

  /** How many slots it could fill now. One that has not begun counts as if it had enough URLs. */
  capacity(now: number): number {
    const { phase, running, queue } = this;
    const most = Math.min(this.rules.hostConcurrency, this.gap > 0 ? running + 1 : Infinity);
    if (phase !== 'open') return phase === 'new' ? most : 0;
    return this.dueAt > now ? running : Math.min(most, running + queue.length);
  }

  private get gap(): number {
    return Math.max(this.rules.delay, this.host?.clock.crawlDelay ?? 0);
  }

  /** How many URLs to have in hand: enough between commits, and no more than a host lease can use. */
  private get prefetch(): number {
    const atOnce = Math.min(this.rules.hostConcurrency, this.rules.concurrency);
    return Math.min(Math.max(32, 6 * atOnce), 1000, Math.ceil(PREFETCH_TIME / this.gap) + 1);
  }

  begin(
    { pace, health, experience, pages, age, sinceLoss }: LoadedHostState,
    receivedAt: number,
  ): void {
    this.pages = pages;
    // The stored times are by another worker's clock. Shifting them to ours errs on the late side.
    const stored = pace === null ? undefined : (JSON.parse(pace) as Pace & { at: number });
    const shift = stored ? receivedAt + 1 - Math.max(age ?? 0, 0) - stored.at : 0;
    const ours = stored ? shifted(stored, shift) : new HostClock(this.rules).pace;
    if (sinceLoss !== null) ours.lastSent = Math.max(ours.lastSent, receivedAt + 1 - sinceLoss);
    this.storedHealth = health ?? undefined;
    const known = health === null ? undefined : (JSON.parse(health) as HostHealth);
    this.host = this.dispatcher.adopt(this.job.origin, ours, known);
    Object.assign(this.host.learner.experience, JSON.parse(experience ?? '{}'));
    this.storedExperience = JSON.stringify(this.host.learner.experience);
    this.begunAt = receivedAt;
    this.phase = 'open';
  }

  take(entries: readonly Entry[]): void {
    for (const entry of entries) {
      this.queue.push(entry);
      this.held.add(entry.id);
    }
    this.queue.sort(inOrder);
    this.dispatcher.wake(this.job.origin);
  }

  /** Takes a URL off the queue or out of waiting, to be requested or refused. */
  use(id: number): void {
    if (this.retrying.delete(id)) return;
    const at = this.queue.findIndex((entry) => entry.id === id);
    if (at >= 0) this.queue.splice(at, 1);
  }

  /** Stops taking URLs if its host waits or its time is up. It gets longer to see retries through. */
  review(now: number, leaseTime: number): boolean {
    const isBusy = this.retrying.size > 0;
    const isUp = now - this.begunAt >= (isBusy ? 5 : 1) * leaseTime;
    const waits = !isBusy && this.running === 0 && this.dueAt - now > LONGEST_WAIT;
    if (!isUp && !waits) return false;
    this.phase = 'closing';
    this.queue.length = 0;
    this.dispatcher.wake(this.job.origin);
    return true;
  }

  /** Ends it here and now. */
  stop(): void {
    if (this.phase === 'over') return;
    this.phase = 'over';
    if (this.host && this.running > 0) this.host.clock.pace.lastSent = this.rules.scheduler.now();
    this.last = this.savedState();
    if (this.host) this.dispatcher.drop(this.job.origin);
    this.cut.error(new PageError('reset', `this worker's lease on ${this.job.origin} is over`));
  }

  /** Its outcomes are dropped, with the sitemaps that robots.txt named, so that must be read again. */
  abandon(): void {
    this.stop();
    this.last = { pace: this.last?.pace, isSurveyed: false };
  }

  report(): LeaseReport {
    if (this.phase === 'closing' && this.running + this.retrying.size === 0) this.stop();
    const { phase, queue, prefetch, held, token } = this;
    const { origin, trustedUntil } = this.job;
    const asks = (phase === 'new' || phase === 'open') && queue.length <= prefetch / 2;
    return {
      origin,
      host: digestOf(origin),
      token,
      trustedUntil,
      ...(this.last ?? this.savedState()),
      isNew: phase === 'new',
      wants: asks ? prefetch - queue.length : 0,
      held: [...held],
      isIdle: held.size + this.running === 0,
      isOver: phase === 'over',
    };
  }

  private savedState(): SavedState {
    if (!this.host) return { isSurveyed: false };
    const { clock, gate, learner } = this.host;
    const [known, experience] = [this.storedExperience, JSON.stringify(learner.experience)];
    this.storedExperience = experience;
    const { robots, down } = gate.health;
    const health = JSON.stringify(gate.health);
    const isNews = health !== this.storedHealth;
    this.storedHealth = health;
    return {
      pace: JSON.stringify({ ...clock.pace, at: this.rules.scheduler.now() }),
      health: isNews ? health : undefined,
      experience: experience === known ? undefined : experience,
      isSurveyed: (robots ?? down) !== undefined,
    };
  }
}

const shifted = (pace: Pace, by: number): Pace => ({
  ...pace,
  lastSent: pace.lastSent + by,
  pausedUntil: pace.pausedUntil && pace.pausedUntil + by,
  slowedAt: pace.slowedAt + by,
});
