import type { Version } from './calendar/calendar.js';
import type { Copy, UrlStore } from '../frontier/storage/url-store.js';
import { isPageStatus, NOTE, type Headers } from '../web/http/http.js';
import { calendarOf } from './calendar/planner.js';

/** The page that a crawl has of a URL, with its body if that was saved and is still there. */
export interface PreviousCopy extends Copy {
  readonly digest: string | undefined;
  /** Its file is wanted, but is missing or is not the one that its headers came with. */
  readonly isLost: boolean;
  /** The stored text that its digest was made from. */
  text(): string | undefined;
  /** Commits what that page said, before its file is replaced. */
  keep(version: Version): void;
}

export function previousCopy(
  urls: UrlStore,
  id: number,
  wantsFile = false,
): PreviousCopy | undefined {
  const copy = isPageStatus(urls.get(id).status) ? urls.copyOf(id) : undefined;
  if (!copy) return undefined;
  const calendar = calendarOf(urls);
  const digest = calendar.digestOf(id);
  const keep = (version: Version): void => {
    // If this version is on record already, its new reading is dated 1 ms after the visit, so that
    // the diff that was shown for that visit stays the same.
    const delay = digest === undefined ? 0 : 1;
    calendar.addVersion(id, (calendar.planOf(id)?.checkedAt ?? 0) + delay, version);
    urls.commit();
  };
  const isLost = copy.isFileLost ?? wantsFile;
  return { ...copy, digest, isLost, keep, text: () => calendar.textOf?.(id) };
}

/**
 * The headers that ask for a page only if it has changed. One whose file is lost is wanted whole,
 * and so is a forwarding page, as a 304 would not say where it leads.
 */
export function conditionsFor(copy: PreviousCopy | undefined): Headers {
  if (!copy || copy.isLost || copy.headers[NOTE.forwardsTo]) return {};
  const { etag, 'last-modified': modified } = copy.headers;
  return {
    ...(etag && { 'if-none-match': etag }),
    ...(modified && { 'if-modified-since': modified }),
  };
}
