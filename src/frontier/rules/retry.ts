import type { FailureKind } from '../../errors.js';
import { isSuccess } from '../../web/http/http.js';
import type { Rules, Visit } from '../frontier.js';
import { hasLinks, isGuestAt } from './policy.js';

const FIRST_BACKOFF = 500;
const MAX_BACKOFF = 30_000;
const MAX_RETRY_AFTER = 5 * 60_000;
const MAX_GUEST_WAIT = 10_000;

const PASSING: ReadonlySet<FailureKind> = new Set([
  'dns',
  'refused',
  'unreachable',
  'reset',
  'proxy',
  'timeout',
  'truncated',
]);

type Attempt = Pick<Visit, 'lease' | 'answer' | 'error'>;

export const isTransientStatus = (status: number): boolean =>
  status === 408 || status === 429 || (status >= 500 && status < 600);

/** Whether the same request might well succeed later. */
export function isTransient({ answer, error }: Omit<Attempt, 'lease'>): boolean {
  if (!answer) return error !== undefined && PASSING.has(error.kind);
  return isTransientStatus(answer.status);
}

/** When a URL is requested again, with GET. A wait of Infinity is until all else is done. */
export interface Retry {
  readonly attempt: number;
  readonly wait: number;
}

/** Undefined if the outcome of this attempt stands. */
export function retryOf(tried: Attempt, rules: Rules): Retry | undefined {
  const { lease, answer, error } = tried;
  const { attempt, mode } = lease;
  if (turnsAway(tried, rules)) return undefined;
  if (lease.method === 'HEAD') {
    // Many servers get HEAD wrong, and a name can mislead about what has links.
    const needsGet = answer
      ? !answer.location && (!isSuccess(answer.status) || hasLinks(mode, answer.contentType))
      : error !== undefined;
    return needsGet ? { attempt, wait: 0 } : undefined;
  }
  if (!isTransient(tried)) return undefined;
  if (attempt >= rules.retries) return mode === 'robots' ? undefined : lastChance(attempt, rules);
  if (mode === 'robots' && answer && isGuestAt(`${lease.host}/`, rules)) return undefined;
  return { attempt: attempt + 1, wait: Math.min(FIRST_BACKOFF * 2 ** attempt, MAX_BACKOFF) };
}

/** A link check tries a passing failure once more at its end, rather than raise a false alarm. */
export const lastChance = (attempt: number, { checks, retries }: Rules): Retry | undefined =>
  checks && attempt <= retries ? { attempt: retries + 1, wait: Infinity } : undefined;

/** Whether another site asks a link check to stay away for longer than it is worth waiting. */
export const turnsAway = (tried: Attempt, rules: Rules): boolean =>
  isGuestAt(`${tried.lease.host}/`, rules) &&
  isTransient(tried) &&
  retryAfter(tried, rules.scheduler.now()) > MAX_GUEST_WAIT;

/** How long the server asks to be left alone, in ms. */
export function retryAfter({ answer }: Attempt, now: number): number {
  const value = answer?.headers['retry-after']?.trim();
  if (!answer || !value) return 0;
  // A date is read against the server's own clock, which may differ from ours.
  const serverNow = Date.parse(answer.headers.date ?? '') || now;
  const wait = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - serverNow;
  return wait > 0 ? Math.min(wait, MAX_RETRY_AFTER) : 0;
}
