import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { codeOf, messageOf, PageError } from '../../../errors.js';

/** The addresses of a host name, in the order in which to try them. */
export type Resolver = (hostname: string) => Promise<readonly string[]>;

const TTL_MS = 60_000;
const MAX_NAMES = 4096;

// IPv4 first: on a network whose IPv6 is broken, every new connection would wait for it.
const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true, order: 'ipv4first' })).map(({ address }) => address);

/** `::1` for `[::1]`, which is how a URL spells it. */
export const withoutBrackets = (hostname: string): string =>
  hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;

export const isLiteral = (hostname: string): boolean => isIP(withoutBrackets(hostname)) !== 0;

/**
 * Answers with at least one address or fails with a `PageError`; an IP literal is its own answer.
 * Failures are forgotten at once, so that a retry asks again.
 */
export function cachedResolver(resolve: Resolver = systemResolver): Resolver {
  const cache = new Map<string, { answer: Promise<readonly string[]>; expires: number }>();

  async function ask(hostname: string): Promise<readonly string[]> {
    let cause = 'it has no address';
    try {
      const addresses = await resolve(hostname);
      if (addresses.length > 0) return addresses;
    } catch (error) {
      cause = codeOf(error) ?? messageOf(error);
    }
    throw new PageError(
      'dns',
      `Cannot find the host ${hostname} (${cause}). Check its spelling and the network.`,
    );
  }

  return (hostname) => {
    if (isLiteral(hostname)) return Promise.resolve([withoutBrackets(hostname)]);
    const now = performance.now();
    const cached = cache.get(hostname);
    if (cached && cached.expires > now) return cached.answer;

    cache.delete(hostname);
    const [oldest] = cache.keys();
    if (oldest !== undefined && cache.size >= MAX_NAMES) cache.delete(oldest);
    const answer = ask(hostname);
    cache.set(hostname, { answer, expires: now + TTL_MS });
    answer.catch(() => cache.delete(hostname));
    return answer;
  };
}
