import { isProbe, type Attempt, type Lease } from '../lease.js';
import { isTransient, retryAfter } from '../rules/retry.js';
import type { Politeness } from '../rules/rules.js';
import { Throttle } from './throttle.js';
import { isPageStatus } from '../../web/http/http.js';

const FIRST_PENALTY = 100;
const MAX_PENALTY = 5_000;

/** The statuses of a busy server, and of a gateway whose server is away. 52x are Cloudflare's. */
const STRAINED = new Set([429, 502, 503, 504, 520, 521, 522, 523, 524]);

/** What a clock must hand on for another process to keep the host's pace. */
export interface Pace {
  lastSent: number;
  pausedUntil: number;
  /** The gap between requests that the host's troubles have earned. */
  penalty: number;
  /** What each good answer multiplies the penalty by. */
  recovery: number;
  slowedAt: number;
  /** The penalty at the last Retry-After. Easing is slow near it, as another refusal costs a pause. */
  refusedAt: number;
  /** How many requests at once the host has been found to bear. */
  limit?: number;
}

/** Whether an attempt suggests that the host as a whole is in trouble. */
export function showsStrain({ lease, answer, error }: Attempt): boolean {
  // The fault may be the method's, and the GET that follows will tell.
  if (lease.method === 'HEAD' && answer?.status !== 429 && !answer?.headers['retry-after']) {
    return false;
  }
  if (error?.kind === 'rejected') return true;
  if (answer) return STRAINED.has(answer.status);
  return isTransient({ error }) && error?.kind !== 'truncated' && error?.kind !== 'reset';
}

/** The penalty after one more good answer. */
function eased({ penalty, recovery, refusedAt }: Pace): number {
  const isNearLimit = penalty > 0.8 * refusedAt && penalty < 2 * refusedAt;
  const next = penalty * (penalty > 1000 ? 0.5 : isNearLimit ? 0.99 : recovery);
  return next < 10 ? 0 : next;
}

/** When one host may get its next request. Delay, Retry-After and slowing down are all this. */
export class HostClock {
  /** The Crawl-delay of its robots.txt. */
  crawlDelay = 0;
  /** Each request that is out, with how many were out once it had begun. */
  private readonly running = new Map<Lease, number>();
  private readonly throttle: Throttle;
  private readonly unsent = new Set<Lease>();

  constructor(
    private readonly politeness: Politeness,
    readonly pace: Pace = {
      lastSent: Number.MIN_SAFE_INTEGER,
      pausedUntil: 0,
      penalty: 0,
      recovery: 0,
      refusedAt: 0,
      slowedAt: Number.MIN_SAFE_INTEGER,
    },
  ) {
    const most = politeness.hostConcurrency;
    this.throttle = new Throttle(most, Math.min(pace.limit ?? most, most));
  }

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  /** A gap counts from when a request really left, so it cannot start until then. */
  get awaitsSend(): boolean {
    return this.unsent.size > 0 && this.gap > 0;
  }

  /** Infinity when only a running request can make room. */
  get dueAt(): number {
    if (this.running.size >= this.throttle.limit || this.awaitsSend) return Infinity;
    if (this.politeness.isOffline) return 0;
    return Math.max(this.pace.lastSent + this.gap, this.pace.pausedUntil);
  }

  start(lease: Lease): void {
    this.running.set(lease, this.running.size + 1);
    this.unsent.add(lease);
  }

  sent(lease: Lease, now: number): void {
    this.unsent.delete(lease);
    this.pace.lastSent = now;
  }

  finish(tried: Attempt, now: number): void {
    const { pace } = this;
    const { lease, answer, error } = tried;
    const atOnce = this.running.get(lease) ?? 0;
    this.running.delete(lease);
    if (answer?.status === 503) this.throttle.refused(atOnce);
    else if (tried.answeredAt !== undefined && isPageStatus(answer?.status) && !isProbe(lease))
      this.throttle.answered(tried.answeredAt - lease.startedAt, atOnce);
    pace.limit = this.throttle.limit;
    if (this.unsent.delete(lease) && (answer ?? error)) {
      pace.lastSent = Math.max(pace.lastSent, lease.startedAt);
    }
    if (showsStrain(tried)) {
      const pause = retryAfter(tried, now);
      pace.pausedUntil = Math.max(pace.pausedUntil, now + pause);
      // Requests that fail together count once, and so does a URL that fails again.
      if (lease.startedAt < pace.slowedAt || lease.attempt > 0) return;
      pace.refusedAt = pause > 0 ? pace.penalty : 0;
      pace.penalty = Math.min(Math.max(2 * pace.penalty, FIRST_PENALTY), MAX_PENALTY);
      // A 429 states a limit, which will still hold in a moment. Other trouble tends to pass.
      pace.recovery = answer?.status === 429 ? 0.9 : 0.6;
      pace.slowedAt = now;
    } else if (answer && pace.penalty > 0) {
      pace.penalty = eased(pace);
    }
  }

  /** The least time between two requests. */
  get gap(): number {
    return Math.max(this.politeness.delay, this.crawlDelay, Math.floor(this.pace.penalty));
  }
}
