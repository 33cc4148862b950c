import { asapScheduler, Subject, Subscription, type Observable } from 'rxjs';
import type { BodyStore } from '../store/body-store.js';
import { originOf } from '../web/url/url.js';
import { Alarm } from './scheduling/alarm.js';
import type { Candidate } from './candidate.js';
import { Dispatcher } from './scheduling/dispatcher.js';
import type { CrawlEvent } from './events.js';
import type { Lease, OpenFrontier, Previous, Rules, Visit } from './frontier.js';
import { Intake } from './intake.js';
import type { Entry, UrlStore } from './storage/url-store.js';
import { ReleaseChannel } from './scheduling/release-channel.js';
import { wantsSurvey } from './rules/policy.js';
import { Planner } from './calendar/planner.js';
import { Rounds } from '../recrawl/rounds.js';
import { OutcomeRecorder } from './outcome-recorder.js';

/** The longest that an outcome waits for others to share its commit. */
const COMMIT_WITHIN = 50;
/** Steps in a row after which I/O gets a turn, as a run of them may involve none. */
const STEPS_A_BREATH = 512;

/** A frontier in one process, over any URL store: the dispatcher's decisions as Observables. */
export class LocalFrontier implements OpenFrontier {
  readonly events = new Subject<CrawlEvent>();
  readonly flushes = new Subject<void>();
  readonly store: BodyStore | undefined;

  private readonly dispatcher: Dispatcher;
  private readonly planner: Planner;
  private readonly intake: Intake;
  private readonly recorder: OutcomeRecorder;
  private readonly rounds: Rounds | undefined;
  private readonly subscriptions = new Subscription();
  private readonly wakeUp: Alarm;
  private readonly commitDue: Alarm;
  private readonly channel = new ReleaseChannel(() => this.nudge());
  /** The skips left to announce, once the crawl is over. */
  private lastSkips: Iterator<Entry> | undefined;
  private uncommitted: CrawlEvent[] = [];
  private outcomes = 0;
  private added = 0;
  private steps = 0;
  private sealed = false;
  private paused = false;
  private nudged = false;

  constructor(
    private readonly rules: Rules,
    private readonly urls: UrlStore,
  ) {
    this.store = urls.store;
    const pagesLeft = (): number => rules.maxPages - this.intake.counted;
    this.dispatcher = new Dispatcher(rules, urls, pagesLeft, () => this.nudge());
    this.planner = new Planner(rules, urls);
    this.intake = new Intake(rules, urls, {
      queued: (origin) => this.dispatcher.wake(origin),
      skipped: (entry) => this.recorder.announce(entry),
    });
    const { dispatcher, planner, intake } = this;
    intake.takeOver(urls);
    this.recorder = new OutcomeRecorder(rules, {
      urls,
      intake,
      planner,
      emit: (event) => void this.uncommitted.push(event),
      resume: (resumption) => dispatcher.resume(resumption),
    });
    this.rounds = rules.revisit && new Rounds(rules.revisit, urls, intake, planner);
    this.wakeUp = new Alarm(rules.scheduler, () => this.guarded(() => this.pump()));
    this.commitDue = new Alarm(rules.scheduler, () => this.guarded(() => this.commit()));
    this.subscriptions.add(
      rules.paused.subscribe({
        next: (paused) => {
          this.paused = paused;
          if (!paused) this.nudge();
        },
        error: (error: unknown) => this.events.error(error),
      }),
    );
  }

  get queued(): number {
    return this.intake.queued;
  }

  previousOf({ id }: Lease): Previous | undefined {
    return this.rounds && this.planner.previousOf(this.urls.get(id));
  }

  add(candidate: Candidate): void {
    if (++this.added % this.urls.cacheSize === 0) this.flushes.next();
    this.intake.add(candidate);
    if (candidate.root !== 'given') return;
    if (wantsSurvey(candidate, this.rules)) this.dispatcher.survey(originOf(candidate.url));
    this.nudge();
  }

  seal(): void {
    this.sealed = true;
    this.nudge();
  }

  release(after?: Lease): Observable<Lease> {
    return this.channel.after(after);
  }

  settle(visit: Visit): void {
    this.dispatcher.finish(visit, this.rules.scheduler.now());
    this.recorder.settle(visit);
    this.outcomes++;
    this.channel.passTo(visit.lease);
    this.pump();
  }

  finish(): void {
    this.recorder.finish();
    this.lastSkips = this.urls.entries({ todo: 'announce' })[Symbol.iterator]();
    // A crawl that is stopped while paused must still end.
    this.paused = false;
    // Not at once: a consumer may have stopped it in the middle of a commit's events.
    this.nudge();
  }

  close(): void {
    if (this.subscriptions.closed) return;
    this.subscriptions.unsubscribe();
    this.wakeUp.cancel();
    this.commitDue.cancel();
    this.urls.close();
  }

  /** Does all that is due, then waits for a time, or lets the channel complete. */
  private pump(): void {
    const { intake, dispatcher } = this;
    const now = this.rules.scheduler.now();
    const isFirst = !intake.started;
    if (isFirst) {
      intake.carryOn();
      for (const host of this.urls.hosts()) dispatcher.wake(host);
    }
    intake.rescope();
    const budget = this.rules.maxPages - intake.counted;
    if (!this.lastSkips) this.rounds?.look(now, budget);
    if (isFirst || this.outcomes >= this.urls.batchSize) this.commit();

    let idle = false;
    while (!idle && !this.paused && !this.subscriptions.closed && this.steps < STEPS_A_BREATH) {
      idle = !(this.lastSkips ? this.announceNext(this.lastSkips) : this.releaseNext(now));
      if (!idle) this.steps++;
    }
    if (this.subscriptions.closed) return;

    if (this.urls.batchSize === 1 || this.lastSkips) this.commit();
    else if (this.outcomes + this.uncommitted.length > 0) this.commitDue.by(now + COMMIT_WITHIN);

    if (this.steps >= STEPS_A_BREATH) return this.breathe();
    // Nudged: a consumer of those events has given a seed or stopped the crawl, so look again.
    if (!idle || this.nudged || this.subscriptions.closed) return;
    if (this.lastSkips) return this.events.complete();
    const nextRound = budget > 0 ? this.rounds?.wakeAt(now) : undefined;
    const at =
      nextRound === undefined
        ? dispatcher.wakeAt
        : Math.min(nextRound, dispatcher.wakeAt ?? Infinity);
    if (at !== undefined) this.wakeUp.by(at);
    else if (this.sealed && this.channel.isOpen && dispatcher.releaseDeferred()) this.nudge();
    else if (this.sealed) this.channel.complete();
  }

  private releaseNext(now: number): boolean {
    const next = this.channel.isOpen && this.dispatcher.next(now);
    if (!next) return false;
    if ('refused' in next) this.recorder.refuse(next);
    else this.channel.next(next);
    return true;
  }

  private announceNext(skips: Iterator<Entry>): boolean {
    const next = skips.next();
    if (next.done) return false;
    this.urls.put({ ...next.value, todo: undefined });
    this.recorder.announce(next.value);
    return true;
  }

  private commit(): void {
    const events = this.uncommitted;
    this.commitDue.cancel();
    this.urls.commit();
    this.uncommitted = [];
    this.outcomes = 0;
    for (const event of events) this.events.next(event);
  }

  private breathe(): void {
    if (this.steps++ > STEPS_A_BREATH) return;
    const goOn = (): void => {
      this.steps = 0;
      this.guarded(() => this.pump());
    };
    this.subscriptions.add(this.rules.scheduler.schedule(goOn));
  }

  /** Pumps once the code that is running now is done, so that seeds given together go in together. */
  private nudge(): void {
    if (this.nudged) return;
    this.nudged = true;
    asapScheduler.schedule(() => {
      this.nudged = false;
      this.guarded(() => this.pump());
    });
  }

  private guarded(work: () => void): void {
    try {
      if (!this.subscriptions.closed) work();
    } catch (error) {
      this.events.error(error);
    }
  }
}
