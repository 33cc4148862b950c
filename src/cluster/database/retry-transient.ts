import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, FatalError, UsageError } from '../../errors.js';

/** How long the database may be away. */
const MAX_OUTAGE = 120_000;

/** A broken connection, a deadlock, a lock or a transaction timed out, too many clients, a restart. */
const TRANSIENT = /^(08|40|55P03|25P03|53300|57)/;

export function isTransient(error: unknown): boolean {
  if ([FatalError, UsageError, TypeError, RangeError].some((kind) => error instanceof kind)) {
    return false;
  }
  const isFromServer = error instanceof Error && 'severity' in error;
  return !isFromServer || TRANSIENT.test(codeOf(error) ?? '');
}

/** Tries again after a transient error, for a limited time and while `goesOn` returns true. */
export async function retryTransient<Result>(
  work: () => Promise<Result>,
  goesOn: () => boolean,
): Promise<Result> {
  let since: number | undefined;
  for (let wait = 20; ; wait = Math.min(2 * wait, 500)) {
    try {
      return await work();
    } catch (error) {
      since ??= performance.now();
      if (!isTransient(error) || !goesOn() || performance.now() - since > MAX_OUTAGE) throw error;
      await sleep(wait);
    }
  }
}
