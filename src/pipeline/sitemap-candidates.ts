import { keyOf, type Candidate } from '../frontier/candidate.js';
import type { Lease } from '../frontier/lease.js';
import { has, Role } from '../store/roles.js';
import type { SitemapEntry } from '../web/sitemap/sitemap.js';
import { sameDomain } from '../web/url/scope.js';
import { stripParams } from '../web/url/url.js';

/**
 * The URLs that a sitemap lists. Its pages are as near as seeds are, and a sitemap that is itself
 * a seed brings its domain's pages into the scope.
 */
export function sitemapCandidates(
  sitemap: Lease,
  entries: readonly SitemapEntry[],
  stripParam: RegExp | undefined,
): Candidate[] {
  // The sitemaps that robots.txt names have no index above them.
  const depth = sitemap.mode === 'robots' ? 0 : sitemap.depth + 1;
  return entries.map(({ url: listed, kind, lastModified: modifiedAt }) => {
    const url = stripParam && kind === 'page' ? stripParams(listed, stripParam) : listed;
    const key = keyOf({ url });
    const asSeed = has(sitemap, Role.seed) && sameDomain(sitemap.url, url);
    return kind === 'page'
      ? {
          url,
          key,
          depth: 0,
          roles: Role.linked | Role.listed,
          modifiedAt,
          root: asSeed ? 'derived' : undefined,
        }
      : { url, key, depth, roles: Role.sitemap | (asSeed ? Role.seed : 0) };
  });
}
