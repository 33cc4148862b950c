import type { Copy, Version } from '../frontier/calendar/calendar.js';
import type { UrlStore } from '../frontier/storage/url-store.js';
import type { Body } from '../web/http/body.js';
import { isPageStatus, NOTE, type Headers } from '../web/http/http.js';

/** The page that a crawl has of a URL, with its body if that was saved and is still there. */
export interface PreviousCopy extends Copy {
  readonly contentType: string;
  readonly body: Body | undefined;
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
  const { calendar, store } = urls;
  const { status = 0, contentType = '' } = urls.get(id);
  const copy = isPageStatus(status) ? calendar.copyOf(id) : undefined;
  if (!copy) return undefined;
  const isInStore = copy.file?.startsWith('pages/') === true && store?.find !== undefined;
  const found = isInStore ? store.find?.(copy.file as string) : undefined;
  // What is left of a file that was cut short must not pass for what the page said.
  const body = found && found.size >= copy.bytes ? found : undefined;
  const keep = (version: Version): void => {
    // If this version is on record already, its new reading is dated 1 ms after the visit, so that
    // the diff that was shown for that visit stays the same.
    const delay = copy.digest === undefined ? 0 : 1;
    calendar.addVersion(id, (calendar.planOf(id)?.checkedAt ?? 0) + delay, version);
    urls.commit();
  };
  // After a kill between a new file and its outcome, the stored validators are not that file's.
  const isLost = isInStore ? body?.size !== copy.bytes : wantsFile;
  return { ...copy, contentType, body, isLost, keep, text: () => calendar.textOf?.(id) };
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
