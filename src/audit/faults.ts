// What the rules look for, where that takes more than a line.
import { groupBy } from '../group-by.js';
import { plural } from '../text/format/figures.js';
import { cutEnd } from '../text/format/printable.js';
import { breakageOf, isNoindex, type Site, type SiteUrl } from './site.js';

/** What is wrong with a URL, if anything, and the other URLs that have a part in it. */
export type Fault =
  string | readonly [message: string, related: readonly string[]] | false | undefined;

export type UrlFault = readonly [SiteUrl, Fault];

/** A fault that lists these URLs, or none if there are none. */
export const listing = (
  urls: readonly string[] | undefined,
  say: (total: number) => string,
): Fault => urls && urls.length > 0 && [say(urls.length), urls];

export function brokenLink({ url, referrers, referrerCount }: SiteUrl, site: Site): Fault {
  const { hops, end } = site.chainFrom(url);
  const breakage = referrerCount > 0 && end && breakageOf(end);
  if (!breakage) return false;
  const way = hops.length > 0 && end.url !== url ? `leads to ${end.url}, which ` : '';
  return [`${way}${breakage}; linked from ${plural(referrerCount, 'page')}`, referrers];
}

export function longRedirect(start: SiteUrl, site: Site): Fault {
  const { hops, url, end } = site.chainFrom(start.url);
  const isNamed = start.referrerCount > 0 || start.isInSitemap;
  if (!isNamed || hops.length < 2 || end?.isDead) return false;
  return [`takes ${hops.length} redirects to reach ${url}`, start.referrers];
}

/** Why a search engine would not index a URL. */
function whyUnindexable(url: SiteUrl, site: Site): string | undefined {
  const [breakage, canonical] = [breakageOf(url), site.otherCanonical(url)];
  if (breakage) return breakage;
  if (url.location) return `redirects to ${url.location}`;
  if (isNoindex(url)) return 'is noindex';
  return canonical?.startsWith('http') ? `names another canonical, ${canonical}` : undefined;
}

export function badCanonical(page: SiteUrl, site: Site): Fault {
  const canonical = site.otherCanonical(page);
  if (!canonical) return false;
  if (!canonical.startsWith('http')) return `its canonical ${canonical} is no web address`;
  const target = site.at(canonical);
  const fault = target && whyUnindexable(target, site);
  return fault && [`its canonical ${target.url} ${fault}`, [target.url]];
}

export function unindexableInSitemap(url: SiteUrl, site: Site): Fault {
  const fault = url.isInSitemap && whyUnindexable(url, site);
  return fault && `is in the sitemap, but ${fault}`;
}

/** Whether a page has an `hreflang` link to the other. It is undefined if the page could not be read. */
const namesAsAlternate = (page: SiteUrl, other: SiteUrl, site: Site): boolean | undefined =>
  page.facts?.alternates.some((url) => site.chainFrom(url).end === other);

export function oneWayAlternates(page: SiteUrl, site: Site): Fault {
  const silent = page.facts?.alternates.filter((url) => {
    const { end } = site.chainFrom(url);
    return end && end !== page && namesAsAlternate(end, page, site) === false;
  });
  return listing(silent, () => `${silent?.join(', ')} has no hreflang link back to it`);
}

/**
 * A fault for each group of indexable pages that share a key, on its first page. That page's
 * `hreflang` alternates are left out: the versions for two countries may well say the same.
 */
export function duplicates(
  site: Site,
  keyOf: (page: SiteUrl) => string | undefined,
  say: (key: string) => string,
): UrlFault[] {
  const groups = groupBy(
    site.pages.filter((page) => site.isIndexable(page)),
    keyOf,
  );
  return [...groups].flatMap(([key, [first, ...rest]]): UrlFault[] => {
    if (!key || !first) return [];
    const others = rest
      .filter((page) => !namesAsAlternate(first, page, site))
      .map(({ url }) => url);
    return [[first, listing(others, (total) => `${plural(total + 1, 'page')} ${say(key)}`)]];
  });
}

export const sharedText = (site: Site, field: 'title' | 'description'): UrlFault[] =>
  duplicates(
    site,
    ({ facts }) => facts?.[field],
    (text) => `have the ${field} "${cutEnd(text, 100)}"`,
  );
