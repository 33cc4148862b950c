import type { FailureKind } from '../errors.js';
import type { Manners, Visit } from './frontier.js';

const FIRST_BACKOFF = 500;
const MAX_BACKOFF = 30_000;
const MAX_RETRY_AFTER = 5 * 60_000;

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

export const isPassingStatus = (status: number): boolean =>
  status === 408 || status === 429 || (status >= 500 && status < 600);

/** Whether the same request might well succeed later. */
export function isPassing({ answer, error }: Omit<Attempt, 'lease'>): boolean {
  if (!answer) return error !== undefined && PASSING.has(error.kind);
  return isPassingStatus(answer.status);
}

export const willRetry = (attempt: Attempt, { retries }: Manners): boolean =>
  attempt.lease.attempt < retries && isPassing(attempt);

export const backoff = (attempt: number): number =>
  Math.min(FIRST_BACKOFF * 2 ** attempt, MAX_BACKOFF);

/** How long the server asks to be left alone, in ms. */
export function retryAfter({ answer }: Attempt, now: number): number {
  const value = answer?.headers['retry-after']?.trim();
  if (!answer || !value) return 0;
  // A date is read against the server's own clock, which may differ from ours.
  const serverNow = Date.parse(answer.headers.date ?? '') || now;
  const wait = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - serverNow;
  return wait > 0 ? Math.min(wait, MAX_RETRY_AFTER) : 0;
}
