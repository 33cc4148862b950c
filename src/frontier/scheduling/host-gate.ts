import { ALLOW_ALL, allows, type Robots } from '../../web/robots/robots.js';
import type { Failure } from '../events.js';
import type { Rules, Visit } from '../frontier.js';
import { showsStrain } from './host-clock.js';
import { isGuestAt, isOffLimits } from '../rules/policy.js';
import { isTransient, retryOf, turnsAway } from '../rules/retry.js';

const ROBOTS_LIFETIME = 24 * 3_600_000;
const MAX_ROBOTS_REDIRECTS = 5;
const MAX_CRAWL_DELAY = 10 * 60_000;
/** Failures in a row after which robots.txt is asked for again, to see if the host is there. */
const STRIKES_TO_PROBE = 8;
/** Failures in a row after which it is given up on even though robots.txt answers. */
const STRIKES_TO_GIVE_UP = 40;
const GIVEN_UP_FOR = 10 * 60_000;
/** Failures of one response, from a host that is there. */
const SIGNS_OF_LIFE: ReadonlySet<Failure['kind']> = new Set(['reset', 'truncated', 'bad-response']);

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
    readonly standing: HostHealth = {
      validUntil: rules.robots ? -1 : Number.MAX_SAFE_INTEGER,
      strikes: 0,
    },
  ) {}

  get crawlDelay(): number {
    const delay = this.rules.robots ? (this.standing.robots?.delay ?? 0) : 0;
    return Math.min(delay, MAX_CRAWL_DELAY);
  }

  /** Asks for robots.txt even if it is not obeyed, for the sitemaps that it names. */
  survey(): void {
    if (!this.standing.robots && !this.standing.down) this.standing.validUntil = -1;
  }

  /** Gives a host that could not be reached one more request to show that it is back. */
  forgive(): void {
    if (!isTransient({ error: this.standing.down })) return;
    const probe = {
      url: `${this.origin}/robots.txt`,
      attempt: this.rules.retries,
      hops: 0,
      dueAt: 0,
    };
    Object.assign(this.standing, { probe, validUntil: -1 });
  }

  probe(now: number): Probe | undefined {
    const { validUntil, probe } = this.standing;
    if (now < validUntil) return undefined;
    return probe ?? { url: `${this.origin}/robots.txt`, attempt: 0, hops: 0, dueAt: 0 };
  }

  /** Why a URL is not to be requested. Holds when no probe is due. */
  objection(url: string): Failure | 'robots' | undefined {
    const { down, robots = ALLOW_ALL } = this.standing;
    return down ?? (this.rules.robots && !allows(robots, url) ? 'robots' : undefined);
  }

  finish(visit: Visit, now: number): void {
    const { standing } = this;
    const { lease, answer, error } = visit;
    if (lease.mode === 'robots') this.probing = false;
    if (turnsAway(visit, this.rules)) {
      const message = `${this.origin} answered ${answer?.status} and asks to be left alone for now`;
      return this.giveUp({ kind: 'overloaded', message }, now);
    }
    if (lease.mode === 'robots') return this.finishProbe(visit, now);
    if (!showsStrain(visit) && error?.kind !== 'reset') {
      if (answer) standing.strikes = 0;
    } else if (++standing.strikes >= STRIKES_TO_GIVE_UP) {
      const cause = error?.message ?? `the server answered ${answer?.status}`;
      const message = `gave up on ${this.origin} after ${STRIKES_TO_GIVE_UP} failures in a row: ${cause}`;
      this.giveUp({ kind: error?.kind ?? 'overloaded', message }, now);
    } else if (standing.strikes % STRIKES_TO_PROBE === 0 && !standing.down) {
      standing.validUntil = -1;
    }
  }

  private finishProbe(visit: Visit, now: number): void {
    const { standing, rules } = this;
    const { lease, answer, error } = visit;
    const hops = standing.probe?.hops ?? 0;
    standing.probe = undefined;

    const retry = retryOf(visit, rules);
    const next = answer?.location?.match(/^https?:\/\/[^/]+\/.*/)?.[0];
    // Checking one link is no crawl: a robots.txt that fails there must not hide the link's status.
    const isGuest = isGuestAt(`${this.origin}/`, rules);
    const needsRules = rules.robots && !standing.robots && !isGuest;
    if (retry) {
      standing.probe = { url: lease.url, attempt: retry.attempt, hops, dueAt: now + retry.wait };
    } else if (next && hops < MAX_ROBOTS_REDIRECTS && !isOffLimits(next, rules)) {
      standing.probe = { url: next, attempt: 0, hops: hops + 1, dueAt: 0 };
    } else if (error && !(isGuest && (hops > 0 || SIGNS_OF_LIFE.has(error.kind)))) {
      this.giveUp({ ...error, message: `${error.message}, when asked for ${lease.url}` }, now);
    } else if (answer && answer.status >= 500 && needsRules) {
      const message = `${lease.url} answered ${answer.status}, so nothing there may be fetched (see --no-robots)`;
      this.giveUp({ kind: 'robots', message }, now);
    } else {
      // While the server fails, the rules that it last gave still hold.
      standing.robots = visit.robots ?? standing.robots ?? ALLOW_ALL;
      standing.down = undefined;
      standing.validUntil = rules.robots ? now + ROBOTS_LIFETIME : Number.MAX_SAFE_INTEGER;
    }
  }

  private giveUp(down: Failure, now: number): void {
    Object.assign(this.standing, { down, validUntil: now + GIVEN_UP_FOR, strikes: 0 });
  }
}
