import { ALLOW_ALL, allows, robotsUrl, type Robots } from '../../web/robots/robots.js';
import { failureOf, withCause, type Failure } from '../events.js';
import { isProbe, type Attempt } from '../lease.js';
import { isTransient } from '../rules/retry.js';
import type { Rules } from '../rules/rules.js';
import { showsStrain } from './host-clock.js';
import { OutageWatch, type Trouble } from './outage-watch.js';
import type { Candidate } from '../candidate.js';
import { PageError } from '../../errors.js';

const ROBOTS_LIFETIME = 24 * 3_600_000;
const MAX_ROBOTS_REDIRECTS = 5;
export const MAX_CRAWL_DELAY = 10 * 60_000;
/** Failures in a row after which a host that has given no page is asked for robots.txt again. */
const STRIKES_TO_PROBE = 8;
/** Failures in a row after which it is given up on even though robots.txt answers. */
const STRIKES_TO_GIVE_UP = 40;
const GIVEN_UP_FOR = 10 * 60_000;

/** A request that must come before any other: for robots.txt, unless it has another `mode`. */
export interface Probe {
  readonly mode?: 'witness' | 'control';
  /** The page that a control stands for. */
  readonly page?: Candidate;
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
  trouble?: Trouble;
  probe?: Probe;
}

export const crawlDelayOf = (health: HostHealth | undefined, { robots }: Rules): number =>
  robots ? Math.min(health?.robots?.delay ?? 0, MAX_CRAWL_DELAY) : 0;

/** Whether one host may be asked for a URL at all: by its robots.txt, and by being alive. */
export class HostGate {
  /** While a probe is out, nothing else is requested. */
  probing = false;
  private readonly outage: OutageWatch;

  constructor(
    private readonly origin: string,
    private readonly rules: Rules,
    readonly health: HostHealth = {
      validUntil: rules.robots ? -1 : Number.MAX_SAFE_INTEGER,
      strikes: 0,
    },
    earlierPages: () => readonly string[] = () => [],
  ) {
    this.outage = new OutageWatch(rules, health, earlierPages);
  }

  get crawlDelay(): number {
    return crawlDelayOf(this.health, this.rules);
  }

  /** Asks for robots.txt even if it is not obeyed, for the sitemaps that it names. */
  survey(): void {
    if (!this.health.robots && !this.health.down) this.health.validUntil = -1;
  }

  /** Gives a host that could not be reached one more request to show that it is back. */
  allowOneMoreTry(): void {
    if (!isTransient({ error: this.health.down })) return;
    const probe = {
      url: robotsUrl(this.origin),
      attempt: this.rules.retries,
      hops: 0,
      dueAt: 0,
    };
    Object.assign(this.health, { probe, validUntil: -1 });
  }

  /** @param nextAttempt That of the URL which is next in line. */
  probe(now: number, nextAttempt = 0): Probe | undefined {
    const { validUntil, probe, down } = this.health;
    if (probe) return probe;
    if (now >= validUntil) return { url: robotsUrl(this.origin), attempt: 0, hops: 0, dueAt: 0 };
    return !down && this.outage.callsForProbe(nextAttempt) ? this.witnessProbe(0, 0) : undefined;
  }

  /** Why a URL is not to be requested. Holds when no probe is due. */
  refusalOf(url: string): Failure | 'robots' | undefined {
    const { down, robots = ALLOW_ALL } = this.health;
    return down ?? (this.rules.robots && !allows(robots, url) ? 'robots' : undefined);
  }

  finish(tried: Attempt, now: number): void {
    const { lease } = tried;
    if (isProbe(lease)) this.probing = false;
    const reason = this.rules.givesUpAfter(tried);
    if (reason) return this.giveUp(reason, now);
    if (lease.mode === 'robots') return this.finishRobots(tried, now);
    // The pipeline's opinion of one page says nothing of whether the host is there.
    if (tried.error?.kind === 'rejected') return;
    this.outage.note(tried);
    if (lease.mode !== 'witness') return this.countStrike(tried, now);
    this.health.probe = undefined;
    if (tried.error || isTransient(tried)) this.waitOut(tried, now);
  }

  /** A host that has never given a page is given up on quickly. */
  private countStrike(tried: Attempt, now: number): void {
    const { health } = this;
    const { answer, error } = tried;
    if (!showsStrain(tried) && error?.kind !== 'reset') {
      if (answer) health.strikes = 0;
    } else if (this.outage.hasGivenPage) {
      health.strikes = 0;
    } else if (++health.strikes >= STRIKES_TO_GIVE_UP) {
      const message = `gave up on ${this.origin} after ${STRIKES_TO_GIVE_UP} failures in a row: ${causeOf(tried)}`;
      this.giveUp({ kind: error?.kind ?? 'overloaded', message }, now);
    } else if (health.strikes % STRIKES_TO_PROBE === 0 && !health.down) {
      health.validUntil = -1;
    }
  }

  private finishRobots(tried: Attempt, now: number): void {
    const { health, rules } = this;
    const { lease, answer, error } = tried;
    const hops = health.probe?.hops ?? 0;
    health.probe = undefined;

    const retry = rules.retryOf(tried);
    const next = answer?.location?.match(/^https?:\/\/[^/]+\/.*/)?.[0];
    const hasNoRules = rules.robots && !health.robots;
    const isUnread = answer
      ? hasNoRules && (answer.status >= 500 || answer.status === 429)
      : !!error;
    const closesHost = isUnread && rules.needsRobots(tried);
    if (retry) {
      health.probe = { url: lease.url, attempt: retry.attempt, hops, dueAt: now + retry.wait };
    } else if (next && hops < MAX_ROBOTS_REDIRECTS && !rules.isOffLimits(next)) {
      health.probe = { url: next, attempt: 0, hops: hops + 1, dueAt: 0 };
    } else if (closesHost && isTransient(tried) && this.outage.hasGivenPage) {
      this.waitOut(tried, now);
    } else if (closesHost && error) {
      const message = `${error.message}, when asked for ${lease.url}`;
      const outage = this.outage.hasGivenPage && { outage: true as const };
      this.giveUp(withCause({ ...error, message, ...outage }, error.cause), now);
    } else if (closesHost) {
      const message = `${lease.url} answered ${answer?.status}, so nothing there may be fetched`;
      this.giveUp(failureOf(new PageError('robots', message, { remedy: 'ignoreRobots' })), now);
    } else {
      // While the server fails, the rules that it last gave still hold.
      health.robots = tried.robots ?? health.robots ?? ALLOW_ALL;
      health.down = undefined;
      health.validUntil = rules.robots ? now + ROBOTS_LIFETIME : Number.MAX_SAFE_INTEGER;
    }
  }

  /** Has a probe that failed made again later, until the host has been away for too long. */
  private waitOut(tried: Attempt, now: number): void {
    const { lease, error } = tried;
    const dueAt = isTransient(tried) ? this.outage.nextProbeAt(tried, now) : undefined;
    const attempt = lease.attempt + 1;
    if (dueAt === undefined) {
      const message = `gave up on ${this.origin}: ${causeOf(tried)}`;
      const failure = { kind: error?.kind ?? 'overloaded', message, outage: true } as const;
      this.giveUp(withCause(failure, error?.cause), now);
    } else if (lease.mode === 'witness') {
      this.health.probe = this.witnessProbe(attempt, dueAt);
    } else {
      this.health.probe = { url: robotsUrl(this.origin), attempt, hops: 0, dueAt };
    }
  }

  private witnessProbe(attempt: number, dueAt: number): Probe {
    return {
      mode: 'witness',
      url: this.outage.witness(this.origin, attempt),
      attempt,
      hops: 0,
      dueAt,
    };
  }

  private giveUp(down: Failure, now: number): void {
    const validUntil = now + GIVEN_UP_FOR;
    Object.assign(this.health, { down, validUntil, strikes: 0, probe: undefined });
  }
}

const causeOf = ({ answer, error }: Attempt): string =>
  error?.message ?? `the server answered ${answer?.status}`;
