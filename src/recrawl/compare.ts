import { createHash } from 'node:crypto';
import type { Version } from './calendar/calendar.js';
import { readingOf, type TextOptions } from '../text/main-text/selectors.js';
import type { Fetch } from '../web/fetch.js';
import { hasText, pageText } from '../web/html/page-text.js';
import { chunksOf } from '../web/http/body.js';
import { contentTypeOf, isHtml } from '../web/http/content-type.js';
import { decodeText } from '../web/http/decode.js';
import { stillSays } from './earlier-text.js';
import type { Change } from '../frontier/events.js';
import type { Outcome } from '../frontier/lease.js';
import { isGone } from '../frontier/rules/copy.js';
import { isTransientStatus } from '../frontier/rules/retry.js';
import type { Copy, Entry, UrlStore } from '../frontier/storage/url-store.js';
import { isPageStatus, NOTE, type Headers } from '../web/http/http.js';
import { calendarOf } from './calendar/planner.js';

export interface Comparison {
  readonly isSame: boolean;
  /** What the page says now, unless that is on record already. */
  readonly version?: Version;
}

/** How a page's bytes become its text. */
interface TextSettings {
  readonly defaultEncoding: string;
  readonly selectors: TextOptions;
}

/**
 * Tells whether a 2xx page says the same as the previous copy. It must run before that copy is replaced.
 * A plain crawl stores no digest, so the first revisit compares with the saved file, and later ones
 * with the digest that the visit before them stored.
 */
export function compare(
  page: Source,
  previous: PreviousCopy | undefined,
  reading: TextSettings,
): Comparison {
  let known: Version | undefined;
  const current = (): Version => (known ??= versionOf(page, reading));
  if (!previous) return { isSame: false, version: current() };
  const { body, digest } = previous;
  if (digest === undefined) {
    if (!body) return { isSame: looksAlike(page, previous), version: current() };
    if (body.size === page.body.size && digestOf(chunksOf(body)) === digestOf(chunksOf(page.body)))
      return { isSame: true };
  } else {
    const version = current();
    if (version.digest === digest) return { isSame: true };
    const isComparable = version.text === undefined || tagOf(version.digest) === tagOf(digest);
    if (isComparable) return { isSame: false, version };
    // The text on record was read in another way, so the old page is read again, if it is there.
    if (!body || previous.isLost)
      return { isSame: seemsSame(page, version, previous, reading), version };
  }

  const [old, version] = [versionOf({ ...previous, body }, reading), current()];
  if (old.digest === version.digest) return { isSame: true, version };
  // The old text is committed now. A crash just after the new file is saved would otherwise lose the change.
  previous.keep(old);
  return { isSame: false, version };
}

/** A best guess for a page that has no saved file, and whose stored text came from another extractor or other selectors. */
function seemsSame(
  page: Source,
  { text }: Version,
  previous: PreviousCopy,
  reading: TextSettings,
): boolean {
  const earlier = previous.text();
  if (earlier === undefined) return previous.digest === digestOf(chunksOf(page.body));
  if (text === undefined) return false;
  if (flat(earlier) === flat(text)) return true;
  if (!isHtml(page.contentType)) return false;
  if (previous.headers.etag !== undefined && looksAlike(page, previous)) return true;
  return stillSays(earlier, decoded(page, reading), text, page.body.size - previous.bytes);
}

type Source = Pick<Fetch, 'headers' | 'contentType' | 'body'>;

const flat = (text: string): string => text.replace(/\s+/g, ' ');
/**
 * A text's digest starts with a tag for the extractor and selectors, since only texts that were read
 * alike can be compared. The tag is empty for a digest of bytes, and for one of the first release.
 */
const tagOf = (digest: string): string => digest.slice(0, digest.indexOf('.') + 1);

function versionOf(source: Source, reading: TextSettings): Version {
  const text = textOf(source, reading);
  if (text === undefined) return { digest: digestOf(chunksOf(source.body)) };
  const tag = digestOf([readingOf(reading.selectors)]).slice(0, 8);
  return { text, digest: `${tag}.${digestOf([flat(text)])}` };
}

function digestOf(chunks: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('base64url').slice(0, 22);
}

const decoded = (source: Source, { defaultEncoding }: TextSettings): string =>
  decodeText(source.body.bytes(), { contentType: contentTypeOf(source), defaultEncoding });

function textOf(source: Source, reading: TextSettings): string | undefined {
  try {
    if (hasText(source.contentType))
      return pageText({ ...source, text: () => decoded(source, reading) }, reading.selectors).text;
  } catch {
    // It has no text, or is past a limit, so its bytes stand for it.
  }
  return undefined;
}

/** Compares size and validators, which are all that is known of a page that was not saved, at its first revisit. */
const looksAlike = ({ headers, body }: Source, previous: PreviousCopy): boolean =>
  body.size === previous.bytes &&
  ['etag', 'last-modified'].every((name) => headers[name] === previous.headers[name]);

/** What a visit says has become of a URL that was known as `before`; undefined if nothing. */
export function changeOf(
  before: Entry,
  { answer, error }: Outcome,
  isSame = false,
): Change | undefined {
  if (error || !answer || isTransientStatus(answer.status)) return undefined;
  const wasThere = isPageStatus(before.status);
  if (isPageStatus(answer.status)) return !wasThere ? 'new' : isSame ? 'unchanged' : 'changed';
  if (!wasThere || answer.status === 304) return 'unchanged';
  return isGone(answer.status) ? 'gone' : undefined;
}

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
