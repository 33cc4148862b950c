// What has gone wrong since an earlier crawl.
import { isGone } from '../frontier/rules/copy.js';
import { isPageStatus } from '../web/http/http.js';
import { normalizeEscapes, originOf, targetOf } from '../web/url/url.js';
import type { UrlFault } from './faults.js';
import { isDisallowed, isNoindex, type Site, type SiteUrl } from './site.js';

const pathOf = ({ url }: SiteUrl): string => normalizeEscapes(targetOf(url));

/** Each page that could be indexed before, with the URL of the same path now: on the same host, if there is one. */
function pairs(site: Site, earlier: Site | undefined): [old: SiteUrl, now: SiteUrl | undefined][] {
  const isOwn = ({ url }: SiteUrl): boolean => site.origins.has(originOf(url));
  const byPath = new Map(
    site.urls
      .filter(isOwn)
      .toReversed()
      .map((url) => [pathOf(url), url]),
  );
  return (earlier?.pages ?? [])
    .filter((old) => earlier?.isMeantForIndex(old))
    .map((old) => [old, (isOwn(old) && site.at(old.url)) || byPath.get(pathOf(old))]);
}

/** The crawl wanted to read it and could not, so what it links to now is unknown. */
const isUnread = ({ state, status, reason }: SiteUrl): boolean =>
  state === 'failed' ||
  reason === 'robots' ||
  reason === 'barren' ||
  (status !== null && status >= 400 && !isGone(status));

const endOf = (site: Site, now: SiteUrl): SiteUrl => site.endOf(now) ?? now;

/** The pages that only a sitemap led to before, which a crawl that read none had no way to reach. */
export const unseenOrphans = (site: Site, earlier: Site | undefined): SiteUrl[] =>
  earlier?.hasSitemap && !site.hasSitemap
    ? pairs(site, earlier).flatMap(([old, now]) => (!now && old.clicks === undefined ? [old] : []))
    : [];

export function lostPages(site: Site, earlier: Site | undefined): UrlFault[] {
  const all = pairs(site, earlier);
  const unreached = new Set(all.flatMap(([old, now]) => (now ? [] : [old])));
  for (const orphan of unseenOrphans(site, earlier)) unreached.delete(orphan);
  // A page that could not be read may still link to what it did before, so none of that counts as lost.
  const inDoubt = all.flatMap(([old, now]) => (now && isUnread(endOf(site, now)) ? [old] : []));
  for (const old of inDoubt) {
    for (const [link] of earlier?.linksOf(old) ?? []) {
      const target = earlier?.endOf(link);
      if (target && unreached.delete(target)) inDoubt.push(target);
    }
  }
  return all.map(([old, now]) => {
    if (!now)
      return [
        old,
        site.isComplete &&
          unreached.has(old) &&
          'is no longer linked or listed, and the crawl met no redirect for it',
      ];
    const status = endOf(site, now).status ?? 0;
    return [now, isGone(status) && [`was a page before, and now ends in ${status}`, [old.url]]];
  });
}

/** Error pages and redirects are often `noindex`, and rightly so. */
export const newlyNoindex = (site: Site, earlier: Site | undefined): UrlFault[] =>
  pairs(site, earlier).flatMap(([old, now]): UrlFault[] =>
    now && isPageStatus(now.status ?? 0) && !now.location && isNoindex(now)
      ? [[now, ['is noindex, and was not before', [old.url]]]]
      : [],
  );

export const newlyDisallowed = (site: Site, earlier: Site | undefined): UrlFault[] =>
  pairs(site, earlier).flatMap(([old, now]): UrlFault[] =>
    now && isDisallowed(endOf(site, now))
      ? [[now, ['was a page before, and robots.txt now forbids it', [old.url]]]]
      : [],
  );
