import { EMPTY, ignoreElements, mergeMap, tap, throwError, type Observable } from 'rxjs';
import { PageError } from '../errors.js';
import type { VisitRecorder } from '../operators/visit-recorder.js';
import { has, Role } from '../store/roles.js';
import { isHtml } from '../web/http/content-type.js';
import { isSuccess } from '../web/http/http.js';
import { ALLOW_ALL, MAX_ROBOTS_BYTES, parseRobots } from '../web/robots/robots.js';
import { looksLikeSitemap, readSitemap } from '../web/sitemap/sitemap.js';
import { absoluteUrl } from '../web/url/url.js';
import type { Run } from './run.js';
import { listedCandidates } from './sitemap-candidates.js';

// The requests that a crawl makes for itself. They keep a host's manners like any other, but never
// go through the user's pipeline.

export function readRobots(log: VisitRecorder, { agent, settings, rules }: Run): Observable<never> {
  const { lease } = log;
  return log.request({ firstBytes: MAX_ROBOTS_BYTES + 1 }).pipe(
    tap(({ status, location, body }) => {
      if (location || status >= 500) return;
      log.robots = isSuccess(status) ? parseRobots(body.bytes(), agent) : ALLOW_ALL;
      if (!settings.sitemap || !rules.scope.hasSite(`${lease.host}/`)) return;
      const named = log.robots.sitemaps.map((url) => absoluteUrl(url, lease.url));
      const urls = named.length > 0 ? named : [`${lease.host}${USUAL_SITEMAP}`];
      const entries = urls.map((url) => ({ url, kind: 'sitemap' as const }));
      log.listed = listedCandidates({ ...lease, depth: -1 }, entries, undefined);
    }),
    ignoreElements(),
  );
}

const USUAL_SITEMAP = '/sitemap.xml';

export function readListedUrls(log: VisitRecorder, { settings }: Run): Observable<never> {
  const { lease } = log;
  // A site need not have a sitemap at the usual place, and may answer there with any page.
  const isGuess =
    !has(lease, Role.seed) && (lease.redirects?.[0] ?? lease.url).endsWith(USUAL_SITEMAP);
  return log.request().pipe(
    mergeMap(({ status, contentType, location, body }) => {
      const isAbsent = isSuccess(status)
        ? isHtml(contentType) && !looksLikeSitemap(body)
        : status < 500;
      if (location || (isGuess && isAbsent)) return EMPTY;
      if (isSuccess(status)) return readSitemap(body, lease.url);
      return throwError(() => new PageError('sitemap', `the sitemap answered ${status}`));
    }),
    tap((entries) => (log.listed = listedCandidates(lease, entries, settings.stripParam))),
    ignoreElements(),
  );
}
