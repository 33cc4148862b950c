import { UsageError } from '../../errors.js';

export const DEFAULT_THRESHOLD = 0.9;

/** Below this, the signatures miss more than one pair in a hundred. */
const LOWEST = 0.5;

export function checkedThreshold(given: number | string): number {
  const threshold = Number(given);
  if (threshold >= LOWEST && threshold <= 1) return threshold;
  throw new UsageError(`"${given}" is not a threshold from ${LOWEST} to 1, such as 0.9`);
}
