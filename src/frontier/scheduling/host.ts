import type { Failure, SkipReason } from '../events.js';
import type { Attempt } from '../lease.js';
import type { Mode } from '../rules/policy.js';
import type { Rules } from '../rules/rules.js';
import type { Entry, Queue } from '../storage/url-store.js';
import { HostClock, type Pace } from './host-clock.js';
import { HostGate, type HostHealth, type Probe } from './host-gate.js';
import type { SiteGuard } from './site-guard.js';
import { Learner, type RecentLinks } from '../barren/learner.js';

/** A URL whose turn came, but which is not to be requested. */
export interface Refusal {
  readonly refused: Entry;
  readonly why: SkipReason | Failure;
  readonly attempt: number;
}

/** A retry or a redirect's target. It goes first, and has its place within the page limit. */
export interface Resumption {
  readonly entry: Entry;
  readonly attempt: number;
  readonly method?: 'GET';
  /** Infinity waits for `releaseDeferred`. */
  readonly dueAt: number;
}

/** What a host would do next, and when. */
export interface Offer {
  readonly host: Host;
  readonly entry: Entry;
  /** It comes from the queue, so it needs room under the page limit. */
  readonly fresh: boolean;
  readonly dueAt: number;
  readonly action: { probe: Probe } | { mode: Mode } | { why: Refusal['why'] };
}

/** Stands in for a URL when a host's robots.txt is wanted for its own sake. */
export const SURVEY: Entry = { id: 0, url: '', key: '', depth: 0, roles: 0, state: 'queued' };

/** One origin: its clock, its gate, and the URLs that go ahead of its queue. */
export class Host {
  readonly clock: HostClock;
  readonly gate: HostGate;
  readonly learner: Learner;
  readonly ahead: Resumption[] = [];
  /** Its one live item in the dispatcher's heaps; any other item that names this host is stale. */
  offer: Offer | undefined;
  /** How many of its URLs wait for a retry. */
  snoozed = 0;
  /** A cluster's lease holds it, and hands it on. */
  isLeased = false;
  private wantsSurvey = false;

  constructor(
    readonly origin: string,
    private readonly rules: Rules,
    private readonly queue: Queue,
    private readonly guard: SiteGuard | undefined,
    recent: RecentLinks,
    pace?: Pace,
    health?: HostHealth,
  ) {
    this.clock = new HostClock(rules, pace);
    this.gate = new HostGate(origin, rules, health, () => queue.pagesOf(origin));
    this.learner = new Learner(origin, rules, queue.memory, recent);
    this.clock.crawlDelay = this.gate.crawlDelay;
  }

  /** With an empty queue, whether nothing else needs it. */
  get isDone(): boolean {
    return !this.isLeased && this.clock.isIdle && this.snoozed + this.ahead.length === 0;
  }

  /** Has its robots.txt fetched, whether or not any URL needs it. */
  survey(): void {
    this.gate.survey();
    this.wantsSurvey = true;
  }

  finish(tried: Attempt, now: number): void {
    this.clock.finish(tried, now);
    this.gate.finish(tried, now);
    if (tried.lease.mode === 'control') this.guard?.finishControl(this.origin);
    this.clock.crawlDelay = this.gate.crawlDelay;
  }

  nextOffer(now: number): Offer | undefined {
    const { clock, gate, queue, ahead } = this;
    if (gate.probing || clock.dueAt === Infinity) return undefined;
    const probe = gate.probe(now, ahead[0]?.attempt);
    if (!probe) this.wantsSurvey = false;
    const entry =
      ahead[0]?.entry ?? queue.peek(this.origin) ?? (this.wantsSurvey ? SURVEY : undefined);
    if (!entry) return undefined;

    const offer = (action: Offer['action'], dueAt: number): Offer => {
      return {
        host: this,
        entry,
        fresh: ahead.length === 0,
        action,
        dueAt: dueAt > now ? dueAt : 0,
      };
    };
    // Judged again here, as the URL may have been queued by a run with other rules.
    const { mode, skip } = this.rules.judge(entry);
    if (skip && entry !== SURVEY) return offer({ why: skip }, 0);
    if (probe) return offer({ probe }, Math.max(clock.dueAt, probe.dueAt));
    const demand = gate.refusalOf(entry.url) ?? this.demandOfGuard(entry, now);
    if (typeof demand === 'object' && 'url' in demand) return offer({ probe: demand }, clock.dueAt);
    if (demand) return offer({ why: demand }, 0);
    const isParked = mode === 'page' && ahead.length === 0 && this.learner.parks(entry);
    const taken = isParked ? this.rules.judgeParked(entry) : { mode, skip };
    return taken.skip
      ? offer({ why: taken.skip }, 0)
      : taken.mode && offer({ mode: taken.mode }, clock.dueAt);
  }

  /** A control is held to robots.txt like any URL. */
  private demandOfGuard(next: Entry, now: number): Probe | Failure | undefined {
    for (;;) {
      const demand = this.guard?.demand(this.origin, next, now);
      if (!demand || !('url' in demand) || !this.gate.refusalOf(demand.url)) return demand;
      this.guard?.finishControl(this.origin);
    }
  }
}
