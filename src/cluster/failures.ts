import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../errors.js';

// How a worker meets a failure of PostgreSQL or of S3.

/** How long either may be away. */
const MAX_OUTAGE = 120_000;

/** Tries again, for a limited time, while `shouldRetry` says so. */
export async function retryWhile<Result>(
  work: () => Promise<Result>,
  shouldRetry: (error: unknown) => boolean,
): Promise<Result> {
  let since: number | undefined;
  for (let wait = 20; ; wait = Math.min(2 * wait, 500)) {
    try {
      return await work();
    } catch (error) {
      since ??= performance.now();
      if (!shouldRetry(error) || performance.now() - since > MAX_OUTAGE) throw error;
      await sleep(wait);
    }
  }
}

/** An error's message, fit to be shown. */
export function causeWithout(
  secrets: readonly (string | null | undefined)[],
  error: unknown,
): string {
  // A name with several addresses fails with an error that has a code and no message.
  const cause = messageOf(error) || (codeOf(error) ?? 'no answer');
  return secrets.reduce<string>(
    (text, word) => (word ? text.replaceAll(word, '***') : text),
    cause,
  );
}
