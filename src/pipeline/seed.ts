import { UsageError } from '../errors.js';
import { keyOf, type Candidate } from '../frontier/candidate.js';
import { Role } from '../store/roles.js';
import { queuedRequestOf } from '../web/http/queued-request.js';
import { storedSeedUrl } from '../web/http/secret-keeper.js';
import { isSitemapUrl } from '../web/sitemap/sitemap.js';
import { resolveLink, type Link } from '../web/url/link.js';
import { parseWebUrl } from '../web/url/url.js';
import type { Run } from './run.js';
import { warnOfLossyData } from './warnings.js';

/** An absolute http or https URL. A user name and password in it go to its site, and nowhere else. */
export type Seed<Data = unknown> = string | URL | Omit<Link<Data>, 'embedded' | 'action'>;

/** @internal */
export function seedCandidate(seed: Seed, run: Run): Candidate {
  const { session, warn, routes, keepPrivate, settings } = run;
  const named = resolveLink(seed, undefined, routes);
  const written = typeof seed === 'string' || seed instanceof URL ? String(seed) : seed.url;
  const given = parseWebUrl(written);
  if (!given) {
    throw new UsageError(`the seed "${storedSeedUrl(named.url)}" is not an http or https URL`);
  }
  const link = session.takeSecrets(named, given);
  if (session.isLoggedIn) keepPrivate();
  const { url, data, priority } = link;
  warnOfLossyData(data, warn);
  const request = queuedRequestOf(link);
  const isSitemap = isSitemapUrl(url) && !request?.method && !settings.seedsArePages;
  const roles = Role.seed | (isSitemap ? Role.sitemap : Role.linked);
  return {
    url,
    key: keyOf(link, request),
    depth: 0,
    roles,
    data,
    priority,
    request,
    root: 'given',
  };
}
