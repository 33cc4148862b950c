import { normalizeEscapes, originOf, targetOf, withoutQuery } from './url.js';
import { tldts } from '../../on-demand.cjs';

export const SCOPE_MODES = ['prefix', 'host', 'domain', 'all'] as const;
export type ScopeMode = (typeof SCOPE_MODES)[number];

/** A directory that the scope is measured from. */
export interface Root {
  readonly url: string;
  /** True for a seed's own directory, false for one that a seed's redirect or sitemap added. */
  readonly given: boolean;
}

/** Host and port: http and https, and a leading `www.`, are one site. */
export const siteOf = (url: string): string => originOf(url).replace(/^https?:\/\/(www\.)?/, '');

/** Whether a secret that was given for one URL may go to another: on its site, and never from https to http. */
export const keepsSecrets = (from: string, to: string): boolean =>
  siteOf(from) === siteOf(to) && (to.startsWith('https:') || from.startsWith('http:'));

/** The origins that make up a site. */
export const originsOf = (site: string): string[] =>
  ['http://', 'https://', 'http://www.', 'https://www.'].map((start) => start + site);

const hostnameOf = (url: string): string => originOf(url).replace(/^https?:\/\/|:\d+$/g, '');

/** The registrable domain; for an address or a bare name, the host itself. */
function domainOf(url: string): string {
  const hostname = hostnameOf(url);
  return tldts().getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}

export const sameDomain = (a: string, b: string): boolean =>
  siteOf(a) === siteOf(b) || domainOf(a) === domainOf(b);

function directoryOf(url: string): string {
  const path = withoutQuery(targetOf(url));
  return normalizeEscapes(path.slice(0, path.lastIndexOf('/') + 1));
}

/** Where a crawl may go. It only grows: with each seed, and with a seed's redirect. */
export class Scope {
  /** The host names of the seeds as they were given. */
  readonly seedHosts = new Set<string>();
  private readonly seedOrigins = new Set<string>();
  private readonly directories = new Map<string, Set<string>>();
  private readonly domains = new Set<string>();

  /** @param trustsSeeds If false, no root counts as given, in this run or a later one: it gets no secrets and no private address. */
  constructor(
    readonly mode: ScopeMode,
    readonly trustsSeeds = true,
  ) {}

  /** Takes in the directory of a URL. Returns the root to remember, if it tells anything new. */
  add({ url, given: isSeed }: Root): Root | undefined {
    const given = isSeed && this.trustsSeeds;
    const origin = originOf(url);
    if (this.isUnderRoot(url) && (!given || this.seedOrigins.has(origin))) return undefined;
    if (given) {
      this.seedOrigins.add(origin);
      this.seedHosts.add(hostnameOf(url));
    }
    if (this.mode === 'domain') this.domains.add(domainOf(url));
    const site = siteOf(url);
    const directory = directoryOf(url);
    this.directories.set(site, (this.directories.get(site) ?? new Set<string>()).add(directory));
    return { url: origin + directory, given };
  }

  contains(url: string): boolean {
    if (this.mode === 'prefix') return this.isUnderRoot(url);
    if (this.mode === 'domain') return this.domains.has(domainOf(url));
    return this.mode === 'all' || this.hasSite(url);
  }

  /** Whether the URL is on a site of the crawl, whatever its path. */
  hasSite(url: string): boolean {
    return this.directories.has(siteOf(url));
  }

  /** Whether the user's secrets may go there: to a seed's site, and never from https to http. */
  trusts(url: string): boolean {
    return originsOf(siteOf(url)).some(
      (origin) => this.seedOrigins.has(origin) && keepsSecrets(`${origin}/`, url),
    );
  }

  private isUnderRoot(url: string): boolean {
    const directories = this.directories.get(siteOf(url));
    if (!directories) return false;
    if (directories.has('/')) return true;
    const path = directoryOf(url);
    for (let end = path.indexOf('/', 1); end > 0; end = path.indexOf('/', end + 1)) {
      if (directories.has(path.slice(0, end + 1))) return true;
    }
    return false;
  }
}

/** Whether a URL's last part looks like a directory's name without its slash. */
export const mayBeDirectory = (url: string): boolean => !/\?|(\/|\.[a-z]{2,5})$/i.test(url);

/** Whether a redirect leads to the directory of that name or into it, or only to another origin. */
export const leadsInto = (url: string, location: string | undefined): boolean =>
  location !== undefined && `${targetOf(location)}/`.startsWith(`${targetOf(url)}/`);
