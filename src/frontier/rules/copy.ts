import { isErrorStatus, isPageStatus } from '../../web/http/http.js';
import type { Outcome } from '../lease.js';
import type { Entry, UrlTable } from '../storage/url-store.js';
import { isTransientStatus } from './retry.js';
import { isHtml } from '../../web/http/content-type.js';
import type { Rules } from './rules.js';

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

/** The URLs that earlier runs have settled, but not in a way that will do for this one. */
export function* toRefetch(urls: UrlTable, rules: Rules): Iterable<Entry> {
  // What pages embed is not read unless assets are wanted.
  const lacksAssets = rules.assets && urls.note('assets') === 'false';
  for (const entry of rules.retryFailed || lacksAssets ? urls.entries({ tried: true }) : []) {
    const { state, status = 0, contentType = '' } = entry;
    const isBroken = state === 'failed' || isErrorStatus(status);
    const embeds = isPageStatus(status) && (isHtml(contentType) || contentType === 'text/css');
    if ((rules.retryFailed && isBroken) || (lacksAssets && embeds && !entry.request?.method))
      yield entry;
  }
  // No write waits for the disk, so a power cut can leave a row whose file is not whole.
  for (const entry of urls.lostPages?.() ?? []) {
    const isWanted = rules.savesPage?.(entry.url) ?? true;
    if (isWanted && !entry.request?.method && rules.judge(entry).mode) yield entry;
  }
  if (!rules.savesPage || !rules.wantsPages) return;
  for (const entry of urls.entries({ unsaved: true })) {
    const { mode } = rules.judge(entry);
    if (
      (mode === 'page' || mode === 'asset') &&
      !entry.request?.method &&
      rules.savesPage(entry.url)
    )
      yield entry;
  }
}
