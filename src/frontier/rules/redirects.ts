import { keyOf } from '../candidate.js';
import type { Failure } from '../events.js';
import type { Entry } from '../storage/url-store.js';

const MAX_REDIRECTS = 20;

/** Where the redirects that are known lead from a URL; itself, if it is no redirect. */
export function endOfChain(start: Entry, find: (key: string) => Entry | undefined): Entry {
  let end = start;
  for (let hops = 0; end.state !== 'failed' && end.location && hops < MAX_REDIRECTS; hops++) {
    end = find(keyOf({ url: end.location })) ?? end;
  }
  return end;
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
  const chain = [url];
  for (let next: string | undefined = location; next && chain.length <= MAX_REDIRECTS;) {
    chain.push(next);
    const key: string = keyOf({ url: next });
    if (key === source.key) {
      if (!redirects.includes(url)) return 'again';
      return { kind: 'redirect-loop', message: `redirects in a circle: ${chain.join(' → ')}` };
    }
    next = find(key)?.location;
  }
  return 'follow';
}
