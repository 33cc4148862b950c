import { normalizeEscapes } from './url.js';

/** As in browsers. */
export const MAX_REDIRECTS = 20;

export interface RedirectChain<Hop> {
  /** The redirects that were followed, in order. */
  readonly hops: readonly Hop[];
  /** The URL that they lead to. */
  readonly url: string;
  /** What is known of that URL. It is itself a redirect only in a circle, or at the limit. */
  readonly end: Hop | undefined;
}

/** Follows the redirects that are already known from a URL. It makes no request. */
export function redirectChain<Hop>(
  start: string,
  lookUp: (url: string) => Hop | undefined,
  locationOf: (hop: Hop) => string | false | null | undefined,
  maxHops = Infinity,
): RedirectChain<Hop> {
  const passed = new Map<string, Hop>();
  for (let url = start; ;) {
    const end = lookUp(url);
    const location = end && locationOf(end);
    const key = normalizeEscapes(url);
    if (!location || passed.has(key) || passed.size >= maxHops) {
      return { hops: [...passed.values()], url, end };
    }
    passed.set(key, end);
    url = location;
  }
}
