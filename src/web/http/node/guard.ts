import { PageError } from '../../../errors.js';
import { isLiteral, type Resolver } from './dns.js';

/** Those of a host's addresses that the crawl may connect to. */
export type Guard = (hostname: string, addresses: readonly string[]) => Promise<readonly string[]>;

/** Seeds with more names than this count as public, which spares a lookup for each. */
const MAX_SEED_LOOKUPS = 256;

export const privateAddressError = (hostname: string, address: string): PageError =>
  new PageError(
    'private-address',
    `${isLiteral(hostname) ? hostname : `${hostname} (${address})`} is a private address, ` +
      'and not all of the seeds are.',
  );

/** Keeps a crawl of public seeds out of private networks. `seeds` holds host names, and may grow. */
export function addressGuard(seeds: ReadonlySet<string>, resolve: Resolver): Guard {
  // A seed that was public once stays so: its owner could point the name at our own network.
  const publicSeeds = new Set<string>();
  const unexamined = seeds.values();
  let examined = 0;
  let lookups = 0;
  let allPrivate = Promise.resolve(true);

  async function publicAmong(hostname: string, addresses: readonly string[]): Promise<string[]> {
    const { isPrivateAddress } = await import('./private-address.js');
    const found = addresses.filter((address) => !isPrivateAddress(address));
    if (found.length > 0 && seeds.has(hostname)) publicSeeds.add(hostname);
    return found;
  }

  async function newSeedsArePrivate(): Promise<boolean> {
    // Counted, because an iterator that has once reached the end misses later additions.
    for (; examined < seeds.size; examined++) {
      const seed = unexamined.next().value;
      if (seed === undefined || (!isLiteral(seed) && ++lookups > MAX_SEED_LOOKUPS)) return false;
      const addresses = await resolve(seed).catch(() => undefined);
      if (!addresses || (await publicAmong(seed, addresses)).length > 0) return false;
    }
    return true;
  }

  async function seedsArePrivate(): Promise<boolean> {
    if (seeds.size === 0 || publicSeeds.size > 0) return false;
    allPrivate = allPrivate.then((soFar) => soFar && newSeedsArePrivate());
    return allPrivate;
  }

  return async (hostname, addresses) => {
    if (seeds.has(hostname) && isLiteral(hostname)) return addresses;
    const allowed = await publicAmong(hostname, addresses);
    if (allowed.length === addresses.length) return addresses;
    if (seeds.has(hostname) && !publicSeeds.has(hostname)) return addresses;
    return (await seedsArePrivate()) ? addresses : allowed;
  };
}
