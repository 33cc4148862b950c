import { has, Role } from '../store/roles.js';
import { isHtml } from '../web/http/content-type.js';
import { isSuccess } from '../web/http/http.js';
import { sameDomain } from '../web/url/scope.js';
import { parseUrl } from '../web/url/url.js';
import { keyOf, type Candidate } from './candidate.js';
import type { CrawlEvent } from './events.js';
import type { Outcome } from './lease.js';
import type { Entry } from './storage/url-store.js';

/** The entry of a URL after its last visit. */
export function settled(entry: Entry, { lease, answer, error, nofollow }: Outcome): Entry {
  const { status, contentType, location } = answer ?? {};
  const done = { ...entry, todo: undefined, reason: undefined, status, contentType, location };
  if (error?.kind === 'private-address') return { ...done, state: 'skipped', reason: error.kind };
  if (!answer && !error) return { ...done, state: 'skipped', reason: 'filtered' };
  const isPage = lease !== undefined && lease.mode !== 'sitemap';
  return {
    ...done,
    state: error ? 'failed' : 'fetched',
    // Of a redirect chain, only the last URL counts.
    counted: isPage && (!location || error?.kind === 'redirect-loop'),
    unread:
      lease?.mode !== 'page' && !!answer && isSuccess(answer.status) && isHtml(answer.contentType),
    nofollow,
  };
}

/** The event for a settled entry. A sitemap is the crawl's own business unless it fails. */
export function eventOf(entry: Entry, outcome: Outcome = {}): CrawlEvent | undefined {
  const { url, depth, data, redirects = [], reason } = entry;
  const { lease, answer, error, file, change, results = [] } = outcome;
  if (reason) return { type: 'skipped', url, depth, redirects, data, results, reason };
  if (error) return { type: 'failed', url, depth, redirects, data, results, error };
  if (!answer || lease?.mode === 'sitemap') return undefined;
  const { status, contentType, bytes, location } = answer;
  const result = results.at(-1);
  return {
    type: 'fetched',
    url,
    depth,
    redirects,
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
export function redirectTarget(source: Candidate, url: string): Candidate {
  const isSeed = has(source, Role.seed);
  const widens = isSeed && !!parseUrl(url)?.host && sameDomain(source.url, url);
  return {
    url,
    key: keyOf({ url }),
    depth: source.depth,
    roles: isSeed && !widens ? source.roles & ~Role.seed : source.roles,
    data: source.data,
    redirects: [...(source.redirects ?? []), source.url],
    root: widens ? 'derived' : undefined,
  };
}
