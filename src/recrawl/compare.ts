import { catchError, defer, map, mergeMap, of, type Observable } from 'rxjs';
import { jsonLinesOf, without } from '../text/format/json.js';
import type { Version } from './calendar/calendar.js';
import { readingOf } from '../text/main-text/selectors.js';
import type { Fetch } from '../web/fetch.js';
import { hasText, MAX_TEXT_BYTES, pageText, type Reading } from '../web/page-text.js';
import { chunksOf, sha256Of } from '../web/http/body.js';
import { contentTypeOf, isHtml } from '../web/http/content-type.js';
import { decodeText } from '../web/http/decode.js';
import { stillSays } from './earlier-text.js';
import type { Change } from '../frontier/events.js';
import type { Outcome } from '../frontier/lease.js';
import { isGone } from '../frontier/rules/copy.js';
import { isTransientStatus } from '../frontier/rules/retry.js';
import type { Copies, Copy, Entry } from '../frontier/storage/url-store.js';
import { isPageStatus, NOTE, type Headers } from '../web/http/http.js';
import { calendarOf } from './calendar/planner.js';
import { flat } from '../text/format/printable.js';

export interface Comparison {
  readonly isSame: boolean;
  /** What the page says now, unless that is on record already. */
  readonly version?: Version;
}

/** How a page's bytes become its text. */
interface TextSettings extends Reading {
  readonly defaultEncoding: string;
  /** Text that never counts as a change. Each pattern has the flag `g`. */
  readonly ignored: readonly RegExp[];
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
): Observable<Comparison> {
  const unread = previous?.digest === undefined ? previous?.body : undefined;
  if (unread?.size === page.body.size && bytesDigest(unread) === bytesDigest(page.body))
    return of({ isSame: true });

  function judge(version: Version): Observable<Comparison> {
    const verdict = (isSame: boolean): Observable<Comparison> => of({ isSame, version });
    if (!previous) return verdict(false);
    const { body, digest } = previous;
    if (digest === undefined) {
      if (!body) return verdict(looksAlike(page, previous));
    } else {
      if (version.digest === digest) return of({ isSame: true });
      const isComparable = version.text === undefined || tagOf(version.digest) === tagOf(digest);
      if (isComparable) return verdict(false);
      // The text on record was read in another way, so the old page is read again, if it is there.
      if (!body || previous.isLost) return verdict(seemsSame(page, version, previous, reading));
    }
    return versionOf({ ...previous, body }, reading).pipe(
      mergeMap((old) => {
        // The old text is committed now. A crash just after the new file is saved would otherwise lose the change.
        if (old.digest !== version.digest) previous.keep(old);
        return verdict(old.digest === version.digest);
      }),
    );
  }
  return versionOf(page, reading).pipe(mergeMap(judge));
}

/** A best guess for a page that has no saved file, and whose stored text came from another extractor or other selectors. */
function seemsSame(
  page: Source,
  { text }: Version,
  previous: PreviousCopy,
  reading: TextSettings,
): boolean {
  const earlier = previous.text();
  if (earlier === undefined) return previous.digest === bytesDigest(page.body);
  if (text === undefined) return false;
  const { ignored } = reading;
  if (flat(without(earlier, ignored)) === flat(without(text, ignored))) return true;
  if (!isHtml(page.contentType)) return false;
  if (previous.headers.etag !== undefined && looksAlike(page, previous)) return true;
  return stillSays(
    without(earlier, ignored),
    decoded(page, reading),
    text,
    page.body.size - previous.bytes,
  );
}

type Source = Pick<Fetch, 'headers' | 'contentType' | 'body'>;

/**
 * A text's digest starts with a tag for the extractor and selectors, since only texts that were read
 * alike can be compared. The tag is empty for a digest of bytes, and for one of the first release.
 */
const tagOf = (digest: string): string => digest.slice(0, digest.indexOf('.') + 1);

/** If a page has no text, or is past a limit, its bytes stand for it. */
function versionOf(source: Source, reading: TextSettings): Observable<Version> {
  const byBytes = (): Observable<Version> => of({ digest: bytesDigest(source.body) });
  const isJson = /[/+]json$/.test(source.contentType) && source.body.size <= MAX_TEXT_BYTES;
  if (!isJson && !hasText(source.contentType)) return byBytes();
  const { selectors, ignored } = reading;
  const tag = digestOf(['titled', readingOf(selectors), ...ignored.map(String)]).slice(0, 8);
  const read: Observable<{ title: string; text: string }> = isJson
    ? defer(() => of({ title: '', text: jsonLinesOf(decoded(source, reading)) }))
    : pageText({ ...source, text: () => decoded(source, reading) }, reading);
  return read.pipe(
    map(({ title, text }) => {
      const said = [title, text].map((part) => flat(without(part, ignored)));
      return { title: flat(title), text, digest: `${tag}.${digestOf([said.join('\n')])}` };
    }),
    catchError(byBytes),
  );
}

const bytesDigest = (body: Source['body']): string => digestOf(chunksOf(body));

const digestOf = (chunks: Iterable<string | Uint8Array>): string => sha256Of(chunks).slice(0, 22);

const decoded = (source: Source, { defaultEncoding }: TextSettings): string =>
  decodeText(source.body.bytes(), { contentType: contentTypeOf(source), defaultEncoding });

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
  urls: Copies,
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
    urls.commit?.();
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
