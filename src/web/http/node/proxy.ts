import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { UsageError } from '../../../errors.js';
import { parseUrl } from '../../url/url.js';
import type { HttpRequest, Proxies } from '../http.js';
import { withoutBrackets } from './dns.js';
import { endpointOf, type Endpoint } from './socket.js';

export interface Proxy extends Endpoint {
  /** The whole URL, which tells its connections from those of other proxies. */
  readonly id: string;
  readonly socks: boolean;
  /** `socks5h`: the names of sites are for the proxy alone to look up. */
  readonly hidesNames: boolean;
  readonly username: string;
  readonly password: string;
  /** What an HTTP proxy wants with each request. */
  readonly headers: Readonly<Record<string, string>>;
}

const SCHEMES = new Set(['http:', 'https:', 'socks:', 'socks5:', 'socks5h:']);

/** Without a request, it tells what kind of proxy to expect, and takes no turn from a list. */
type ProxyChooser = (site: Endpoint, request?: HttpRequest) => Proxy | undefined;

/** Which proxy serves a site: one of those given, or else the one that the environment names. */
export function proxyChooser(given: Proxies | undefined): ProxyChooser {
  if (typeof given === 'function') {
    return (_site, request) => {
      const text = request && given(request);
      return text ? parseProxy(text, 'What the option "proxy" returns') : undefined;
    };
  }
  const list = [given || []].flat().map((text) => parseProxy(text, 'The proxy'));
  let turn = 0;
  if (list.length > 0) return (_site, request) => list[(request ? turn++ : turn) % list.length];

  // A variable is read when a request needs it: one that is meant for other programs stops nothing.
  let plain: Proxy | false | undefined;
  let secure: Proxy | false | undefined;
  const exceptions =
    variable('no_proxy')
      ?.toLowerCase()
      .split(/[\s,]+/) ?? [];
  return (site) => {
    if (exceptions.some((entry) => covers(entry, site))) return undefined;
    const proxy = site.secure
      ? (secure ??= proxyVariable('https_proxy'))
      : (plain ??= proxyVariable('http_proxy'));
    return proxy || undefined;
  };
}

const variable = (name: string): string | undefined =>
  process.env[name] || process.env[name.toUpperCase()];

function proxyVariable(ofScheme: string): Proxy | false {
  for (const name of [ofScheme, 'all_proxy']) {
    const text = variable(name)?.trim();
    if (text) return parseProxy(text, `The variable ${name}`);
  }
  return false;
}

function parseProxy(text: string, source: string): Proxy {
  const url = parseUrl(text.includes('://') ? text : `http://${text}`);
  // An @ after the host means a password with a bare / ? or #, part of which was read as the host.
  if (
    !url?.hostname ||
    !SCHEMES.has(url.protocol) ||
    /@/.test(url.pathname + url.search + url.hash)
  ) {
    // The text is not repeated, since it may hold a password.
    throw new UsageError(
      `${source} must be an http, https or socks5 URL, such as http://proxy.example:3128, ` +
        'with any special characters of a password percent-encoded.',
    );
  }
  const socks = url.protocol.startsWith('socks');
  if (socks) url.port ||= '1080';
  const username = unescape(url.username);
  const password = unescape(url.password);
  const login = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const headers: Proxy['headers'] = username || password ? { 'proxy-authorization': login } : {};
  return {
    ...endpointOf(url),
    id: url.href,
    socks,
    hidesNames: url.protocol === 'socks5h:',
    username,
    password,
    headers,
  };
}

/** An entry of no_proxy, as curl reads it: `*`, an address, a CIDR range, or a domain with its subdomains. */
function covers(entry: string, { hostname, port }: Endpoint): boolean {
  const host = withoutBrackets(hostname);
  if (entry === '*' || entry === host) return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inRange(host, network, Number(bits));
  const domain = entry.replace(/^\*?\./, '');
  return [hostname, `${hostname}:${port}`].some(
    (name) => name === domain || (domain !== '' && name.endsWith(`.${domain}`)),
  );
}

function inRange(address: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || isIP(address) !== version || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(address, family);
}
