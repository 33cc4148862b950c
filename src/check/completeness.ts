import { FatalError } from '../errors.js';
import { plural } from '../text/format/figures.js';
import { sameDomain, siteOf } from '../web/url/scope.js';
import { absoluteUrl } from '../web/url/url.js';
import type { CheckedLink } from './result.js';

/** Throws if no seed could be read. Such a check finds no broken link, but must not pass. */
export function requireSomethingChecked(
  seeds: readonly string[],
  results: readonly CheckedLink[],
): void {
  if (results.length === 0) throw new FatalError('nothing could be checked: no URL was found');
  const urls = new Set(
    seeds.flatMap((seed) => [absoluteUrl(seed), absoluteUrl(seed, undefined, true)]),
  );
  const ofSeeds = results.filter(({ url }) => urls.has(url));
  const problemOf = ({ url, status, message, redirects }: CheckedLink): string | undefined => {
    const end = redirects.at(-1)?.location;
    if (end && !sameDomain(url, end)) {
      return `${url} redirects to ${end}, on another domain. To check that, give it as a seed`;
    }
    return status === null ? `${url}: ${message}` : undefined;
  };
  const problems = ofSeeds.map(problemOf);
  if (ofSeeds.length > 0 && problems.every(Boolean)) {
    throw new FatalError(`nothing could be checked: ${problems.slice(0, 5).join('; ')}`);
  }
}

/** Throws if the site went down during the check, or answered a part of it with a robot challenge. */
export function requireSiteRead(seeds: readonly string[], results: readonly CheckedLink[]): void {
  const sites = new Set(seeds.map((seed) => siteOf(absoluteUrl(seed))));
  const unread = results.filter(
    ({ url, reason }) => reason === 'blocked' || (reason === 'outage' && sites.has(siteOf(url))),
  );
  if (!unread[0]) return;
  throw new FatalError(
    `not done: ${plural(unread.length, 'link')} of the site could not be checked, such as ${unread[0].url} (${unread[0].message})`,
  );
}
