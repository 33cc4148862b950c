import { has, Role } from '../../store/roles.js';
import { isHtml } from '../../web/http/content-type.js';
import { isSitemapUrl } from '../../web/sitemap/sitemap.js';
import type { Scope } from '../../web/url/scope.js';
import { isTrap } from '../../web/url/traps.js';
import { normalizeEscapes, parseWebUrl, stripParams } from '../../web/url/url.js';
import { keyOf, type Candidate } from '../candidate.js';
import type { SkipReason } from '../events.js';
import { harmOf, isAlwaysTaken, type Caution } from './actions.js';
import { withoutTracking } from '../../web/url/shape.js';

/** Which URLs a crawl takes. robots.txt is the host's to judge, when the URL's turn comes. */
export interface Policy extends Caution {
  readonly scope: Scope;
  readonly depth: number;
  readonly include: readonly RegExp[];
  readonly exclude: readonly RegExp[];
  readonly assets: boolean;
  readonly assetHosts: readonly RegExp[];
  readonly robots: boolean;
  readonly robotsMeta: boolean;
  readonly stripParam: RegExp | undefined;
}

/**
 * What is done with a URL that is taken. An asset leads to no pages, and a `status` to nothing.
 * A `parked` page is asked for its status too, and is never read later.
 */
export type Mode = 'page' | 'asset' | 'status' | 'parked' | 'sitemap';

export const hasLinks = (mode: string, mediaType: string): boolean =>
  mediaType === 'text/css' ? mode !== 'status' : mode === 'page' && isHtml(mediaType);

export type Verdict =
  | { readonly mode: Mode; readonly skip?: undefined }
  | { readonly mode?: undefined; readonly skip: SkipReason };

const MAX_SITEMAP_NESTING = 3;

/** A server takes `/%73ecret` for `/secret`, so a pattern does too. */
export const matches = (patterns: readonly RegExp[], text: string): boolean =>
  patterns.some((pattern) => pattern.test(text) || pattern.test(normalizeEscapes(text)));

export function judge(candidate: Candidate, policy: Policy): Verdict {
  const { url } = candidate;
  const parsed = parseWebUrl(url);
  if (!parsed) return { skip: 'invalid-url' };
  const included = policy.include.length === 0 || matches(policy.include, url);
  // The patterns bind a seed too, if it was not the user who chose it.
  if (!policy.scope.trustsSeeds) {
    if (matches(policy.exclude, url)) return { skip: 'excluded' };
    if (has(candidate, Role.seed) && !included) return { skip: 'not-included' };
  }
  const harm = harmOf(candidate, policy);
  if (has(candidate, Role.sitemap) && !harm) {
    // A missing sitemap often redirects to a page, which must stay one.
    const mayBePage = has(candidate, Role.linked) && !isSitemapUrl(url);
    const asPage =
      mayBePage && judge({ ...candidate, roles: candidate.roles & ~Role.sitemap }, policy);
    if (asPage && asPage.mode) return asPage;
    return candidate.depth > MAX_SITEMAP_NESTING ? { skip: 'trap' } : { mode: 'sitemap' };
  }
  if (has(candidate, Role.seed)) return harm ? { skip: harm } : { mode: 'page' };

  const inScope = policy.scope.contains(url);
  const isAsset =
    has(candidate, Role.embedded) &&
    (inScope || policy.scope.hasSite(url) || matches(policy.assetHosts, parsed.host));
  if (!inScope && !isAsset) return { skip: 'scope' };
  if (matches(policy.exclude, url)) return { skip: 'excluded' };
  if (harm) return { skip: harm };
  if (isTrap(url) && !isAlwaysTaken(url, policy)) return { skip: 'trap' };
  // `include` picks pages; what they embed comes with them.
  if (!included && !isAsset) return { skip: 'not-included' };
  if (candidate.depth > policy.depth) return { skip: 'depth' };
  if (candidate.roles === 0 && obeysNofollowAt(url, policy)) return { skip: 'nofollow' };
  // Links lose such parameters as they are found, so this was queued by a run without the rule.
  const isStripped = !candidate.redirects && stripParams(url, policy.stripParam) !== url;
  // A task with a key of its own stays as it is: without that key, it could merge with another.
  if (isStripped && candidate.key === keyOf({ url }, candidate.request))
    return { skip: 'stripped' };
  const isPage = inScope && included && candidate.roles !== Role.embedded;
  return { mode: isPage ? 'page' : 'asset' };
}

/** A link as a crawl takes it: without the parameters that the user drops, or that only track a visitor. */
export function asLinked(url: string, policy: Policy): string {
  const stripped = stripParams(url, policy.stripParam);
  const plain = withoutTracking(stripped);
  return plain === stripped || !policy.scope.hasSite(url) || isAlwaysTaken(url, policy)
    ? stripped
    : plain;
}

/** A site's private pages say `nofollow` to keep search engines out, which a user with credentials is not. */
export const obeysNofollowAt = (url: string, policy: Policy): boolean =>
  policy.robotsMeta && !policy.isLoggedInAt(url);

/** Whether a seed's robots.txt is wanted for the sitemaps that it names. */
export const wantsSurvey = (seed: Candidate, { sitemap }: { readonly sitemap: boolean }): boolean =>
  sitemap && !has(seed, Role.sitemap);

const BY_PATH: readonly SkipReason[] = ['depth', 'nofollow', 'action', 'barren'];
const BY_PATH_OR_ROLE: readonly SkipReason[] = [...BY_PATH, 'scope', 'not-included'];

/** The skips that a link found later may undo. Their events wait for the end of the crawl. */
export const provisionalSkips = (policy: Policy): readonly SkipReason[] =>
  policy.assets ? BY_PATH_OR_ROLE : BY_PATH;

/** Equal for policies that judge alike, so that a resumed crawl can keep its earlier verdicts. */
export function fingerprint(
  policy: Policy & { readonly allowPrivate: boolean; readonly hasCredentials: () => boolean },
): string {
  const { scope, depth, include, exclude, assets, assetHosts, robots, allowPrivate } = policy;
  const logout = policy.hasCredentials() && !policy.followsLogout ? [['logout']] : [];
  const always = policy.always.length > 0 ? [['always', ...policy.always]] : [];
  const stripped = policy.stripParam ? [[policy.stripParam]] : [];
  const patterns = [
    include,
    exclude,
    assetHosts,
    ...stripped,
    ...logout,
    ...always,
    ...(robots && !policy.robotsMeta ? [['no meta']] : []),
  ].map((list) => list.map(String));
  return JSON.stringify([scope.mode, String(depth), patterns, assets, robots, allowPrivate]);
}
