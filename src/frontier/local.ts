import { asapScheduler, Subject, Subscription, type Observable } from 'rxjs';
import type { BodyStore } from '../store/body-store.js';
import { robotsNote } from '../store/notes.js';
import { originOf } from '../web/url/url.js';
import type { Candidate } from './candidate.js';
import type { CrawlEvent } from './events.js';
import type { OpenFrontier } from './frontier.js';
import { Intake } from './intake.js';
import type { Visit } from './lease.js';
import { OutcomeRecorder } from './outcome-recorder.js';
import { wantsSurvey } from './rules/policy.js';
import type { FollowUp, Rules } from './rules/rules.js';
import { Alarm } from './scheduling/alarm.js';
import { Dispatcher } from './scheduling/dispatcher.js';
import { ReleaseChannel, type DueUrl } from './scheduling/release-channel.js';
import type { Copies, Entry, UrlStore } from './storage/url-store.js';
import { SiteGuard } from './scheduling/site-guard.js';
import type { HttpStep } from '../web/http/http.js';
import { markStoredActions } from './storage/stored-actions.js';

/** The longest that an outcome waits for others to share its commit. */
const COMMIT_WITHIN = 50;
/** Steps in a row after which I/O gets a turn, as a run of them may involve none. */
const STEPS_BEFORE_YIELD = 512;

/** A frontier in one process, over any URL store: the dispatcher's decisions as Observables. */
export class LocalFrontier implements OpenFrontier {
  readonly events = new Subject<CrawlEvent>();
  readonly flushes = new Subject<void>();
  readonly store: BodyStore | undefined;

  readonly hosts: Dispatcher;
  readonly guard: HttpStep | undefined;
  private readonly followUp: FollowUp;
  private readonly intake: Intake;
  private readonly recorder: OutcomeRecorder;

  private readonly subscriptions = new Subscription();
  private readonly wakeUp: Alarm;
  private readonly commitDue: Alarm;
  private readonly channel = new ReleaseChannel(() => {
    this.pumpSoon();
    return this.paused ? undefined : this.hosts.claim(this.rules.scheduler.now());
  });
  /** The skips left to announce, once the crawl is over. */
  private lastSkips: Iterator<Entry> | undefined;
  private uncommitted: CrawlEvent[] = [];
  private uncommittedOutcomes = 0;
  private linksSinceFlush = 0;
  private stepsSinceYield = 0;
  private isDrainTold = false;
  private sealed = false;
  private paused = false;
  private isPumpDue = false;

  constructor(
    private readonly rules: Rules,
    private readonly urls: UrlStore,
  ) {
    this.store = urls.store;
    const pagesLeft = (): number => rules.maxPages - this.intake.counted;
    const guard = rules.force ? undefined : new SiteGuard(rules, urls);
    this.guard = guard?.step;
    this.hosts = new Dispatcher(rules, urls, pagesLeft, () => this.pumpSoon(), guard);

    this.intake = new Intake(rules, urls, {
      queued: (origin) => this.hosts.wake(origin),
      skipped: (entry) => this.recorder.announce(entry),
    });
    const { hosts, intake } = this;

    const followUp = (this.followUp = rules.followUp(urls, (id) => {
      const entry = urls.get(id);
      intake.replace(entry, { ...entry, todo: 'release' });
    }));
    intake.takeOver(urls);
    this.recorder = new OutcomeRecorder(rules, {
      urls,
      intake,
      followUp,
      emit: (event) => {
        const shown = followUp.present ? followUp.present(event) : event;
        if (shown) this.uncommitted.push(shown);
      },
      resume: (resumption) => hosts.resume(resumption),
    });

    this.wakeUp = new Alarm(rules.scheduler, () => this.guarded(() => this.pump()));
    this.commitDue = new Alarm(rules.scheduler, () => this.guarded(() => this.commit()));
    this.subscriptions.add(
      rules.paused.subscribe({
        next: (paused) => {
          this.paused = paused;
          if (!paused) this.pumpSoon();
        },
        error: (error: unknown) => this.events.error(error),
      }),
    );
  }

  get queued(): number {
    return this.intake.queued;
  }

  add(seed: Candidate): void {
    this.intake.add(seed);
    if (wantsSurvey(seed, this.rules)) this.hosts.survey(originOf(seed.url));
    this.pumpSoon();
  }

  seal(): void {
    this.sealed = true;
    this.pumpSoon();
  }

  release(): Observable<DueUrl> {
    return this.channel.open(() => this.pumpSoon());
  }

  settle(visit: Visit, newLinks: readonly Candidate[]): void {
    if ((this.linksSinceFlush += newLinks.length) >= this.urls.cacheSize) {
      this.linksSinceFlush = 0;
      this.flushes.next();
    }
    this.hosts.finish(visit, this.rules.scheduler.now());
    this.recorder.settle(visit, newLinks);
    const { robotsText, lease } = visit;
    if (robotsText !== undefined && this.urls.db)
      this.urls.setNote(robotsNote(lease.host), robotsText);
    this.isDrainTold = false;
    this.uncommittedOutcomes++;
    this.channel.settle(visit.lease);
    this.pump();
  }

  get copies(): Copies {
    return this.urls;
  }

  releaseDeferred(): boolean {
    return this.hosts.releaseDeferred();
  }

  finish(): void {
    this.recorder.finish();
    this.uncommitted.push(...(this.followUp.finish?.() ?? []));
    this.lastSkips = this.urls.entries({ todo: 'announce' })[Symbol.iterator]();
    // A crawl that is stopped while paused must still end.
    this.paused = false;
    // Not at once: a consumer may have stopped it in the middle of a commit's events.
    this.pumpSoon();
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
    const { intake, hosts, followUp, channel } = this;
    const now = this.rules.scheduler.now();
    const isFirst = !intake.started;
    // The seeds that come before a paused crawl starts are all among its first.
    if (isFirst && this.paused) return;
    if (isFirst) {
      markStoredActions(this.urls, this.rules);
      intake.carryOn();
      for (const host of this.urls.hosts()) hosts.wake(host);
    }
    intake.rescope();
    const budget = this.rules.maxPages - intake.counted;
    if (!this.lastSkips) followUp.queueDue?.(now, budget);
    if (isFirst || this.uncommittedOutcomes >= this.urls.batchSize) this.commit();

    let idle = false;
    while (
      !idle &&
      !this.paused &&
      !this.subscriptions.closed &&
      this.stepsSinceYield < STEPS_BEFORE_YIELD
    ) {
      idle = !(this.lastSkips ? this.announceNext(this.lastSkips) : this.releaseNext(now));
      if (!idle) this.stepsSinceYield++;
    }

    if (this.subscriptions.closed) return;

    if (this.urls.batchSize === 1 || this.lastSkips) this.commit();
    else if (this.uncommittedOutcomes + this.uncommitted.length > 0)
      this.commitDue.by(now + COMMIT_WITHIN);

    if (this.stepsSinceYield >= STEPS_BEFORE_YIELD) return this.yieldToIo();
    // A consumer of those events may have given a seed or stopped the crawl.
    if (!idle || this.isPumpDue || this.subscriptions.closed) return;
    if (this.lastSkips) return this.events.complete();
    const nextRound = budget > 0 ? followUp.wakeAt?.(now) : undefined;
    const isDrained = !hosts.isBusy && (intake.queued === 0 || budget <= 0) && nextRound !== now;
    if (isDrained && this.sealed && !this.isDrainTold) {
      this.uncommitted.push(...(followUp.drained?.(budget) ?? []));
      this.isDrainTold = intake.queued === 0 || budget <= 0;
      this.commit();
      return this.pumpSoon();
    }
    const nextUrl = channel.isBlocked ? Infinity : hosts.wakeAt;
    const times = [nextRound, nextUrl].filter((time) => time !== undefined);
    if (times.length > 0) this.wakeUp.by(Math.min(...times));
    else if (this.sealed) channel.complete();
  }

  private releaseNext(now: number): boolean {
    const next = this.channel.isOpen && this.hosts.peek(now);
    if (!next) return false;
    if (typeof next !== 'string') this.recorder.refuse(next);
    else if (this.channel.isBlocked) return false;
    else this.channel.release(next);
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
    this.uncommittedOutcomes = 0;
    for (const event of events) this.events.next(event);
  }

  private yieldToIo(): void {
    // A count above the limit means that a turn is scheduled already.
    if (this.stepsSinceYield++ > STEPS_BEFORE_YIELD) return;
    const goOn = (): void => {
      this.stepsSinceYield = 0;
      this.guarded(() => this.pump());
    };
    this.subscriptions.add(this.rules.scheduler.schedule(goOn));
  }

  /** Pumps once the code that is running now is done, so that seeds given together go in together. */
  private pumpSoon(): void {
    if (this.isPumpDue) return;
    this.isPumpDue = true;
    asapScheduler.schedule(() => {
      this.isPumpDue = false;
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
