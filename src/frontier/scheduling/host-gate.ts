import { ALLOW_ALL, allows, robotsUrl, type Robots } from '../../web/robots/robots.js';
import type { Failure } from '../events.js';
import type { Attempt } from '../lease.js';
import { isTransient } from '../rules/retry.js';
import type { Rules } from '../rules/rules.js';
import { showsStrain } from './host-clock.js';

const ROBOTS_LIFETIME = 24 * 3_600_000;
const MAX_ROBOTS_REDIRECTS = 5;
const MAX_CRAWL_DELAY = 10 * 60_000;
/** Failures in a row after which robots.txt is asked for again, to see if the host is there. */
const STRIKES_TO_PROBE = 8;
/** Failures in a row after which it is given up on even though robots.txt answers. */
const STRIKES_TO_GIVE_UP = 40;
const GIVEN_UP_FOR = 10 * 60_000;

/** A request for robots.txt that must come before any other. */
export interface Probe {
  readonly url: string;
  readonly attempt: number;
  readonly hops: number;
  readonly dueAt: number;
}

/** What a gate must hand on for another process to take the host over. */
export interface HostHealth {
  robots?: Robots;
  /** Until when `robots`, or `down`, holds. */
  validUntil: number;
  down?: Failure;
  strikes: number;
  probe?: Probe;
}

/** Whether one host may be asked for a URL at all: by its robots.txt, and by being alive. */
export class HostGate {
  /** While robots.txt is being fetched, nothing else is. */
  probing = false;

  constructor(
    private readonly origin: string,
    private readonly rules: Rules,
    readonly health: HostHealth = {
      validUntil: rules.robots ? -1 : Number.MAX_SAFE_INTEGER,
      strikes: 0,
    },
  ) {}

  get crawlDelay(): number {
    const delay = this.rules.robots ? (this.health.robots?.delay ?? 0) : 0;
    return Math.min(delay, MAX_CRAWL_DELAY);
  }

  /** Asks for robots.txt even if it is not obeyed, for the sitemaps that it names. */
  survey(): void {
    if (!this.health.robots && !this.health.down) this.health.validUntil = -1;
  }

  /** Gives a host that could not be reached one more request to show that it is back. */
  forgive(): void {
    if (!isTransient({ error: this.health.down })) return;
    const probe = {
      url: robotsUrl(this.origin),
      attempt: this.rules.retries,
      hops: 0,
      dueAt: 0,
    };
    Object.assign(this.health, { probe, validUntil: -1 });
  }

  probe(now: number): Probe | undefined {
    const { validUntil, probe } = this.health;
    if (now < validUntil) return undefined;
    return probe ?? { url: robotsUrl(this.origin), attempt: 0, hops: 0, dueAt: 0 };
  }

  /** Why a URL is not to be requested. Holds when no probe is due. */
  objection(url: string): Failure | 'robots' | undefined {
    const { down, robots = ALLOW_ALL } = this.health;
    return down ?? (this.rules.robots && !allows(robots, url) ? 'robots' : undefined);
  }

  finish(tried: Attempt, now: number): void {
    const { health } = this;
    const { lease, answer, error } = tried;
    if (lease.mode === 'robots') this.probing = false;
    const reason = this.rules.givesUpAfter(tried);
    if (reason) return this.giveUp(reason, now);
    if (lease.mode === 'robots') return this.finishProbe(tried, now);
    if (!showsStrain(tried) && error?.kind !== 'reset') {
      if (answer) health.strikes = 0;
    } else if (++health.strikes >= STRIKES_TO_GIVE_UP) {
      const cause = error?.message ?? `the server answered ${answer?.status}`;
      const message = `gave up on ${this.origin} after ${STRIKES_TO_GIVE_UP} failures in a row: ${cause}`;
      this.giveUp({ kind: error?.kind ?? 'overloaded', message }, now);
    } else if (health.strikes % STRIKES_TO_PROBE === 0 && !health.down) {
      health.validUntil = -1;
    }
  }

  private finishProbe(tried: Attempt, now: number): void {
    const { health, rules } = this;
    const { lease, answer, error } = tried;
    const hops = health.probe?.hops ?? 0;
    health.probe = undefined;

    const retry = rules.retryOf(tried);
    const next = answer?.location?.match(/^https?:\/\/[^/]+\/.*/)?.[0];
    const hasNoRules = rules.robots && !health.robots;
    if (retry) {
      health.probe = { url: lease.url, attempt: retry.attempt, hops, dueAt: now + retry.wait };
    } else if (next && hops < MAX_ROBOTS_REDIRECTS && !rules.isOffLimits(next)) {
      health.probe = { url: next, attempt: 0, hops: hops + 1, dueAt: 0 };
    } else if (error && rules.needsRobots(tried)) {
      this.giveUp({ ...error, message: `${error.message}, when asked for ${lease.url}` }, now);
    } else if (answer && answer.status >= 500 && hasNoRules && rules.needsRobots(tried)) {
      const message = `${lease.url} answered ${answer.status}, so nothing there may be fetched (see --no-robots)`;
      this.giveUp({ kind: 'robots', message }, now);
    } else {
      // While the server fails, the rules that it last gave still hold.
      health.robots = tried.robots ?? health.robots ?? ALLOW_ALL;
      health.down = undefined;
      health.validUntil = rules.robots ? now + ROBOTS_LIFETIME : Number.MAX_SAFE_INTEGER;
    }
  }

  private giveUp(down: Failure, now: number): void {
    Object.assign(this.health, { down, validUntil: now + GIVEN_UP_FOR, strikes: 0 });
  }
}
