import { isPageStatus } from '../../web/http/http.js';
import { isSafe } from '../../web/http/queued-request.js';
import { robotsUrl } from '../../web/robots/robots.js';
import type { Attempt } from '../lease.js';
import { backoff, isTransient, neverArrived } from '../rules/retry.js';
import type { Rules } from '../rules/rules.js';
import { showsStrain } from './host-clock.js';
import { harmOf } from '../rules/actions.js';
import { Role } from '../../store/roles.js';

/** Probes go round this many pages, so that one which has broken cannot pass for an outage. */
export const MAX_WITNESSES = 8;
/** Failures in a row after which the host is probed, whatever they were. */
const FAILURES_TO_PROBE = 8;
const MAX_PROBE_GAP = 10_000;
/** Waiting does not get past a bot wall, so it gets only this many probes. */
const BLOCKED_PROBES = 3;

/** What has gone wrong at a host since its last good answer. */
export interface Trouble {
  failures: number;
  /** One of them was of a kind that an outage causes, and not a plain 500. */
  suggestsOutage: boolean;
  /** The last of them got no connection. */
  isUnreachable?: boolean;
  /** When a probe first failed. */
  since?: number;
}

/** Tells a host that is down from a page that is broken, by asking for a page that it has given. */
export class OutageWatch {
  private lastPage: string | undefined;
  private earlierPages: readonly string[] | undefined;

  constructor(
    private readonly rules: Rules,
    private readonly health: { trouble?: Trouble },
    private readonly findEarlierPages: () => readonly string[],
  ) {}

  /** Whether the host has given a page, in this run or an earlier one. */
  get hasGivenPage(): boolean {
    return this.lastPage !== undefined || this.witnesses.length > 0;
  }

  /** What to ask for at a probe's nth attempt. If there is no connection, robots.txt will tell as much. */
  witness(origin: string, attempt: number): string {
    if (this.health.trouble?.isUnreachable) return robotsUrl(origin);
    const { witnesses } = this;
    return witnesses[attempt % witnesses.length]!;
  }

  /** A URL's last attempt is not spent on a host that may be down. */
  callsForProbe(nextAttempt: number): boolean {
    const { trouble } = this.health;
    if (!trouble) return false;
    const isAtRisk = trouble.suggestsOutage && nextAttempt >= this.rules.retries;
    return (isAtRisk || trouble.failures >= FAILURES_TO_PROBE) && this.hasGivenPage;
  }

  note(tried: Attempt): void {
    const { lease, answer, error } = tried;
    // No retry mends a certificate that has expired, but it shuts the whole host as an outage does.
    if (!isTransient(tried) && error?.kind !== 'tls') {
      if (answer) this.health.trouble = undefined;
      if (isPageStatus(answer?.status))
        this.lastPage =
          isSafe(lease.method) && this.onlyReads(lease.url, lease.roles)
            ? lease.url
            : (this.lastPage ?? robotsUrl(lease.host));
    } else if (lease.method !== 'HEAD') {
      const trouble = (this.health.trouble ??= { failures: 0, suggestsOutage: false });
      const suggestsOutage = !answer || showsStrain(tried);
      trouble.suggestsOutage ||= suggestsOutage;
      trouble.isUnreachable = neverArrived(error);
      if (suggestsOutage || lease.attempt === 0) trouble.failures++;
    }
  }

  /** After a probe has failed: when to try again, or undefined if the host has had its time. */
  nextProbeAt({ lease, error }: Attempt, now: number): number | undefined {
    const trouble = (this.health.trouble ??= { failures: 0, suggestsOutage: true });
    const deadline = (trouble.since ??= now) + this.rules.outageWait;
    const isBlocked = error?.kind === 'blocked' && lease.attempt + 1 >= BLOCKED_PROBES;
    if (now >= deadline || isBlocked) return undefined;
    return Math.min(now + backoff(lease.attempt, MAX_PROBE_GAP), deadline);
  }

  /** Whoever let an action through did not ask for it to be repeated. */
  private onlyReads(url: string, roles = 0): boolean {
    const link = { url, key: url, depth: 0, roles: roles & Role.action };
    return !harmOf(link, { ...this.rules, always: [], followsLogout: false });
  }

  private get witnesses(): readonly string[] {
    this.earlierPages ??= this.findEarlierPages().filter((url) => this.onlyReads(url));
    return [...new Set([this.lastPage ?? [], this.earlierPages].flat())];
  }
}
