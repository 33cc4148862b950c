import { isHtml } from '../../web/http/content-type.js';
import { isErrorStatus, isPageStatus } from '../../web/http/http.js';
import type { Entry, UrlTable } from '../storage/url-store.js';
import type { Rules } from './rules.js';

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
