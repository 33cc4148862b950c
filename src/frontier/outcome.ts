import { identitiesOf } from '../store/records.js';
import { has, Role } from '../store/roles.js';
import { isHtml } from '../web/http/content-type.js';
import {
  headersAfterRedirect,
  keepsMethod,
  withoutBodyHeaders,
} from '../web/http/follow-redirects.js';
import { isPageStatus } from '../web/http/http.js';
import { variantOf } from '../web/http/queued-request.js';
import { sameDomain } from '../web/url/scope.js';
import { parseUrl } from '../web/url/url.js';
import { targetKey, type Candidate } from './candidate.js';
import type { CrawlEvent } from './events.js';
import type { Outcome } from './lease.js';
import type { Entry } from './storage/url-store.js';

/** It failed without a request, or for want of a session. The next run asks for it again. */
const isForNextRun = ({ lease, error }: Outcome): boolean =>
  error !== undefined && (!lease || error.kind === 'login');

/** The entry of a URL after its last visit. */
export function settledEntry(
  entry: Entry,
  { lease, answer, error, file, nofollow }: Outcome,
): Entry {
  const { status, contentType, location } = answer ?? {};
  const done = { ...entry, todo: undefined, reason: undefined, status, contentType, location };
  if (error?.kind === 'private-address') return { ...done, state: 'skipped', reason: error.kind };
  if (!answer && !error) return { ...done, state: 'skipped', reason: 'filtered' };
  const isPage = lease !== undefined && lease.mode !== 'sitemap';
  return {
    ...done,
    state: error ? 'failed' : 'fetched',
    todo: isForNextRun({ lease, error }) ? 'retry' : undefined,
    // A page that is gone keeps its file, but one that is back must not be taken to be in it.
    file: file ?? (isPageStatus(status) ? undefined : entry.file),
    // Of a redirect chain, only the last URL counts.
    counted: isPage && (!location || error?.kind === 'redirect-loop'),
    unread:
      lease?.mode !== 'page' &&
      lease?.mode !== 'parked' &&
      !!answer &&
      isPageStatus(answer.status) &&
      isHtml(answer.contentType),
    nofollow,
  };
}

/**
 * The entry of a URL whose last visit did not replace what was known.
 *
 * @param needsPage The page was asked for to read or to save it, which is then still to be done.
 */
export function keptEntry(
  entry: Entry,
  { lease, answer, error }: Outcome,
  needsPage: boolean,
): Entry {
  // A forwarding page, which does not count, goes on leading where it did.
  const forwards = entry.location !== undefined && !entry.counted;
  const isPage = isPageStatus(entry.status) && !forwards;
  const needsRetry =
    isForNextRun({ lease, error }) ||
    (needsPage && (error ?? answer) && !isPageStatus(answer?.status));
  return {
    ...entry,
    state: 'fetched',
    todo: needsRetry ? 'retry' : undefined,
    counted: entry.counted || (isPage && lease?.mode !== 'sitemap'),
    location: isPage ? answer?.location : entry.location,
  };
}

/** The event for a settled entry. A sitemap is the crawl's own business unless it fails. */
export function eventOf(entry: Entry, outcome: Outcome = {}): CrawlEvent | undefined {
  const event = plainEventOf(entry, outcome);
  const method = entry.request?.method;
  const records = event?.type === 'fetched' && outcome.records;
  const shown = records
    ? { ...event, records: records.items, identities: identitiesOf(records) }
    : event;
  return shown && method ? { ...shown, method } : shown;
}

function plainEventOf(entry: Entry, outcome: Outcome): CrawlEvent | undefined {
  const { url, depth, data, redirects = [], referrer, reason } = entry;
  const { lease, answer, error, file, change, results = [] } = outcome;
  if (reason) return { type: 'skipped', url, depth, redirects, referrer, data, results, reason };
  if (error) return { type: 'failed', url, depth, redirects, referrer, data, results, error };
  if (!answer || lease?.mode === 'sitemap') return undefined;
  const { status, contentType, bytes, location } = answer;
  const result = results.at(-1);
  return {
    type: 'fetched',
    url,
    depth,
    redirects,
    referrer,
    data,
    results,
    status,
    contentType,
    bytes,
    file,
    location,
    change,
    result,
  };
}

/** A redirect's target takes the place of its source, and a seed's widens the scope in its domain. */
export function redirectTarget(source: Entry, url: string): Candidate {
  const { priority, status = 0 } = source;
  const request = source.request?.headers
    ? { ...source.request, headers: headersAfterRedirect(source.request.headers, source.url, url) }
    : source.request;
  const keepsRequest = !request?.method || keepsMethod(request.method, status);
  const isSeed = has(source, Role.seed);
  const widens = isSeed && !!parseUrl(url)?.host && sameDomain(source.url, url);
  // An action that the user let through leads to a page like any other.
  const roles = source.roles === Role.action ? Role.linked : source.roles;
  return {
    url,
    key: targetKey(source, url),
    priority,
    request: keepsRequest
      ? request
      : { headers: withoutBodyHeaders(request.headers ?? {}), answers: variantOf(request) },
    depth: source.depth,
    roles: isSeed && !widens ? roles & ~Role.seed : roles,
    data: source.data,
    referrer: source.referrer,
    redirects: [...(source.redirects ?? []), source.url],
    root: widens ? 'derived' : undefined,
  };
}
