import { groupBy } from '../group-by.js';
import { isHtml } from '../web/http/content-type.js';
import { SecretKeeper } from '../web/http/secret-keeper.js';
import { sameDomain, siteOf } from '../web/url/scope.js';
import { absoluteUrl } from '../web/url/url.js';
import type { CheckedLink } from './result.js';
import { STATIC_FILE } from './rules.js';

/** Why a check says too little about a site to pass, though it may have found no broken link. */
export interface CheckGap {
  /**
   * - `seeds`: none could be read.
   * - `unread`: the site went down during the check, or answered a part of it with a robot challenge.
   * - `robots`: a site's robots.txt let the check get no further than its seeds.
   */
  readonly kind: 'seeds' | 'unread' | 'robots';
  /** The links that show it. `leavesFor` is where a seed redirects to, on another domain. */
  readonly links: readonly (CheckedLink & { readonly leavesFor?: string })[];
}

export function gapOf(
  seeds: readonly string[],
  results: readonly CheckedLink[],
): CheckGap | undefined {
  const secrets = new SecretKeeper();
  const urls = new Set(
    seeds
      .flatMap((seed) => [absoluteUrl(seed), absoluteUrl(seed, undefined, true)])
      .map((url) => secrets.hideInSeed(url)),
  );
  const ofSeeds = results
    .filter(({ url }) => urls.has(url))
    .map((link) => ({
      ...link,
      leavesFor: sameDomain(link.url, endOf(link)) ? undefined : endOf(link),
    }));
  const areDead = ofSeeds.every(({ status, leavesFor }) => status === null || leavesFor);
  if (results.length === 0 || (ofSeeds.length > 0 && areDead))
    return { kind: 'seeds', links: ofSeeds };

  const seedPages = new Set(ofSeeds.filter(({ leavesFor }) => !leavesFor).map(endOf));
  const sites = new Set([...urls, ...seedPages].map(siteOf));
  const own = results.filter((link) => sites.has(siteOf(endOf(link))));
  const unread = results.filter(
    ({ url, reason }) => reason === 'blocked' || (reason === 'outage' && sites.has(siteOf(url))),
  );
  if (unread.length > 0) return { kind: 'unread', links: unread };

  const forbidden = [...groupBy(own, (link) => siteOf(endOf(link))).values()].flatMap((links) =>
    shutOut(links, seedPages),
  );
  return forbidden.length > 0 ? { kind: 'robots', links: forbidden } : undefined;
}

const endOf = ({ url, redirects }: CheckedLink): string =>
  redirects.at(-1)?.location ?? url.replace(/#(?![/!]).*/s, '');

/**
 * The pages of one site that robots.txt forbids, if it left no page to check but seeds. A long list of
 * seeds may be the whole site, so they must be outnumbered.
 */
function shutOut(links: readonly CheckedLink[], seedPages: ReadonlySet<string>): CheckedLink[] {
  const forbidden = links.filter(
    ({ url, reason }) => reason === 'robots' && !STATIC_FILE.test(url),
  );
  const isPage = ({ verdict, contentType, reason }: CheckedLink): boolean =>
    (verdict === 'ok' && isHtml(contentType ?? '')) || reason === 'limit';
  const pages = [...new Set(links.filter(isPage).map(endOf))];
  const gotFurther = pages.some((url) => !seedPages.has(url));
  return gotFurther || forbidden.length < pages.length ? [] : forbidden;
}
