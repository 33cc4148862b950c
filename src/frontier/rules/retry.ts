import type { FailureKind } from '../../errors.js';
import { httpDate } from '../../web/http/http.js';
import { isSafe } from '../../web/http/queued-request.js';
import type { Failure } from '../events.js';
import type { Attempt } from '../lease.js';

const FIRST_BACKOFF = 500;
const MAX_BACKOFF = 30_000;
export const MAX_RETRY_AFTER = 5 * 60_000;

const TRANSIENT: ReadonlySet<FailureKind> = new Set([
  'dns',
  'refused',
  'unreachable',
  'reset',
  'proxy',
  'timeout',
  'truncated',
  'blocked',
]);

export const isTransientStatus = (status: number): boolean =>
  status === 408 || status === 429 || (status >= 500 && status < 600);

/** Whether the same request might well succeed later. */
export function isTransient({ answer, error }: Omit<Attempt, 'lease'>): boolean {
  if (error?.kind === 'rejected') return true;
  if (!answer) return error !== undefined && TRANSIENT.has(error.kind);
  return isTransientStatus(answer.status);
}

const NEVER_ARRIVED: ReadonlySet<FailureKind> = new Set(['dns', 'refused', 'unreachable', 'proxy']);

export const neverArrived = (error: Failure | undefined): boolean =>
  !!error && NEVER_ARRIVED.has(error.kind);

/** Whether the server may have acted on a request that failed. Where `retryPage` asks, the user knows. */
const mayHaveActed = ({ answer, error }: Attempt): boolean =>
  error
    ? error.kind !== 'rejected' && !neverArrived(error)
    : answer?.status !== 429 && answer?.status !== 503;

/** When a URL is requested again; never with HEAD. A wait of Infinity is until all else is done. */
export interface Retry {
  readonly attempt: number;
  readonly wait: number;
}

/** A transient failure is tried again, after a wait that doubles. Any other outcome stands. */
export function retryOf(tried: Attempt, retries: number): Retry | undefined {
  const { attempt, method } = tried.lease;
  if (attempt >= retries || !isTransient(tried)) return undefined;
  if (!isSafe(method) && mayHaveActed(tried)) return undefined;
  return { attempt: attempt + 1, wait: tried.retryAfter ?? backoff(attempt, MAX_BACKOFF) };
}

/** How long an answer is held back, so that the host's next few pages can vouch for it. */
export const holdTime = ({ delay }: { readonly delay: number }): number =>
  FIRST_BACKOFF + 4 * delay;

export const backoff = (attempt: number, most: number): number =>
  Math.min(FIRST_BACKOFF * 2 ** attempt, most);

/** How long the server asks to be left alone, in ms. */
export function retryAfter({ answer }: Attempt, now: number): number {
  const value = answer?.headers['retry-after']?.trim();
  if (!answer || !value) return 0;
  // A date is read against the server's own clock, which may differ from ours.
  const serverNow = httpDate(answer.headers.date ?? '') || now;
  const wait = /^[\d.]+$/.test(value) ? Number(value) * 1000 : httpDate(value) - serverNow;
  return wait > 0 ? Math.min(wait, MAX_RETRY_AFTER) : 0;
}
