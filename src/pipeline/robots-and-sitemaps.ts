import { EMPTY, ignoreElements, mergeMap, pipe, tap, type OperatorFunction } from 'rxjs';
import { PageError } from '../errors.js';
import type { Lease } from '../frontier/lease.js';
import { MAX_CRAWL_DELAY } from '../frontier/scheduling/host-gate.js';
import { fetchPage } from '../operators/fetch-page.js';
import type { Page, Task } from '../operators/task.js';
import { has, Role } from '../store/roles.js';
import { count, timeSpan } from '../text/format/figures.js';
import { isHtml } from '../web/http/content-type.js';
import { isSuccess, locationOf, type HttpResponse } from '../web/http/http.js';
import { ALLOW_ALL, MAX_ROBOTS_BYTES, parseRobots, type Robots } from '../web/robots/robots.js';
import { looksLikeSitemap, readSitemap, type SitemapEntry } from '../web/sitemap/sitemap.js';
import { absoluteUrl, stripParams } from '../web/url/url.js';
import { keyOf, type Candidate } from '../frontier/candidate.js';
import { sameDomain } from '../web/url/scope.js';

const USUAL_SITEMAP = '/sitemap.xml';

/** Probes and sitemaps are released like any URL, but never go through the user's pipeline. */
export const builtInPipelineFor = ({ mode }: Lease): OperatorFunction<Task, never> | undefined =>
  BUILT_IN[mode];

/** The rules in an answer for robots.txt; undefined if it redirects, or the server fails or is too busy to say. */
export function robotsIn(
  { status, headers, body }: HttpResponse,
  agent: string,
): Robots | undefined {
  if (locationOf({ status, headers }) || status >= 500 || status === 429) return undefined;
  return isSuccess(status) ? parseRobots(body.bytes(), agent) : ALLOW_ALL;
}

function cutsOf({ url, body }: Page, { delay }: Robots): string[] {
  return [
    body.size > MAX_ROBOTS_BYTES &&
      `${url} is over ${count(MAX_ROBOTS_BYTES)} bytes, the limit. The rest of its rules are not read`,
    delay > MAX_CRAWL_DELAY &&
      `${url} asks for a delay of ${timeSpan(delay)}, and gets the limit of ${timeSpan(MAX_CRAWL_DELAY)}`,
  ].filter((cut) => cut !== false);
}

const readRobots = pipe(
  fetchPage<Task>(),
  tap((page) => {
    const { lease, facts, services } = page.crawl.context();
    const { sitemap, scope } = services.rules;
    const robots = robotsIn(page, services.agent);
    facts.push({
      type: 'ruled',
      robots,
      text: robots && (robots === ALLOW_ALL ? '' : page.text()),
    });
    if (robots && robots !== ALLOW_ALL && services.rules.robots)
      cutsOf(page, robots).forEach(services.warn);
    if (!robots || !sitemap || !scope.hasSite(`${lease.host}/`)) return;
    const named = robots.sitemaps.map((url) => absoluteUrl(url, lease.url));
    const urls = named.length > 0 ? named : [`${lease.host}${USUAL_SITEMAP}`];
    facts.push({ type: 'listed', entries: urls.map((url) => ({ url, kind: 'sitemap' })) });
  }),
  ignoreElements(),
);

const readListedUrls = pipe(
  fetchPage<Task>(),
  mergeMap(({ url, redirects, status, contentType, location, body, crawl }) => {
    const { lease, facts, services } = crawl.context();
    // A site need not have a sitemap at the usual place, and may answer there with any page.
    const isGuess = !has(lease, Role.seed) && (redirects[0] ?? url).endsWith(USUAL_SITEMAP);
    const isAbsent = isSuccess(status)
      ? isHtml(contentType) && !looksLikeSitemap(body)
      : status < 500;
    if (location || (isGuess && isAbsent)) return EMPTY;
    if (!isSuccess(status)) throw new PageError('sitemap', `the sitemap answered ${status}`);
    return readSitemap(body, url, services.warn).pipe(
      tap((entries) => facts.push({ type: 'listed', entries })),
    );
  }),
  ignoreElements(),
);

const onlyFetch = pipe(fetchPage(), ignoreElements());

const BUILT_IN: Partial<Record<Lease['mode'], OperatorFunction<Task, never>>> = {
  robots: readRobots,
  sitemap: readListedUrls,
  witness: onlyFetch,
  control: onlyFetch,
};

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
    const url = kind === 'page' ? stripParams(listed, stripParam) : listed;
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
