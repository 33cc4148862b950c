import { MAX_REDIRECTS, redirectChain } from '../../web/url/redirect-chain.js';
import { targetKey } from '../candidate.js';
import type { Failure } from '../events.js';
import type { Entry } from '../storage/url-store.js';

/** Where the redirects that are known lead from a URL; itself, if it is no redirect. */
export function endOfChain(start: Entry, find: (key: string) => Entry | undefined): Entry {
  const locationOf = (entry: Entry): string | false | undefined =>
    entry.state !== 'failed' && entry.location;
  const first = locationOf(start);
  if (!first) return start;
  const { hops, end } = redirectChain(
    first,
    (url) => find(targetKey(start, url)),
    locationOf,
    MAX_REDIRECTS - 1,
  );
  return end ?? hops.at(-1) ?? start;
}

/**
 * What to do about a redirect. One that leads back to its source gets one more go (`again`), as
 * sites use that to set a cookie; the second time it is a loop.
 */
export function judgeRedirect(
  source: Entry,
  location: string,
  find: (key: string) => Pick<Entry, 'url' | 'location'> | undefined,
): 'follow' | 'again' | Failure {
  const { url, redirects = [] } = source;
  if (redirects.length >= MAX_REDIRECTS) {
    const message = `more than ${MAX_REDIRECTS} redirects in a row, from ${redirects[0]}`;
    return { kind: 'redirect-loop', message };
  }
  const isSource = (hop: string): boolean => targetKey(source, hop) === source.key;
  const onward = redirectChain(
    location,
    (hop) => (isSource(hop) ? undefined : find(targetKey(source, hop))),
    (entry) => entry.location,
    MAX_REDIRECTS - 1,
  );
  if (!isSource(onward.url)) return 'follow';
  if (!redirects.includes(url)) return 'again';
  const circle = [url, location, ...onward.hops.map((hop) => hop.location)];
  return { kind: 'redirect-loop', message: `redirects in a circle: ${circle.join(' → ')}` };
}
