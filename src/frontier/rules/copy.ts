import { isPageStatus } from '../../web/http/http.js';
import type { Outcome } from '../lease.js';
import type { Entry } from '../storage/url-store.js';
import { isTransientStatus } from './retry.js';

/** A temporary redirect is not among them: it may lead to a login or a maintenance page. */
const GONE = new Set([301, 308, 404, 410]);

export const isGone = (status: number): boolean => GONE.has(status);

/**
 * Whether an outcome takes the place of what is known of a URL. A good copy is never traded for a
 * bad answer, and a file, its validators and its row only ever change together.
 */
export function replaces(before: Entry, { answer, error, file }: Outcome): boolean {
  if (file !== undefined) return true;
  const tellsNothing = !answer || error !== undefined || isTransientStatus(answer.status);
  if (!isPageStatus(before.status)) {
    const wasDefinite = before.state === 'fetched' && !isTransientStatus(before.status ?? 500);
    return !tellsNothing || !wasDefinite || error?.kind === 'redirect-loop';
  }
  if (tellsNothing) return false;
  // A page that is not saved this time would lend its validators to the file of an earlier one.
  return isPageStatus(answer.status) ? before.file === undefined : isGone(answer.status);
}
