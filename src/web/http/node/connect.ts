import type { Socket } from 'node:net';
import { messageOf, PageError } from '../../../errors.js';
import type { HttpRequest } from '../http.js';
import { isLiteral, withoutBrackets, type Resolver } from './dns.js';
import { privateAddressError, type Guard } from './guard.js';
import type { Proxy } from './proxy.js';
import { authorityOf, openSocket, startTls, type Endpoint } from './socket.js';

export interface Route {
  readonly site: Endpoint;
  readonly proxy: Proxy | undefined;
}

interface Connecting extends Pick<HttpRequest, 'onLookup'> {
  readonly signal: AbortSignal;
}

/** Opens a connection that is ready for a request, or fails with a `PageError`. */
export type Connect = (route: Route, connecting: Connecting) => Promise<Socket>;

/** The proxy that takes the route's requests as they are, with no tunnel, if there is one. */
export const forwarderOf = ({ site, proxy }: Route): Proxy | undefined =>
  site.secure || proxy?.socks ? undefined : proxy;

/** What is known of a name that must not be looked up here. */
export const withoutLookup: Resolver = async (hostname) => {
  if (isLiteral(hostname)) return [withoutBrackets(hostname)];
  if (/(^|\.)localhost\.?$/.test(hostname)) return ['127.0.0.1'];
  throw new Error(`only the proxy may look up ${hostname}`);
};

export function connector(resolve: Resolver, guard: Guard | undefined, insecure: boolean): Connect {
  /** Only those that the guard allows. */
  async function addressesOf(hostname: string): Promise<readonly string[]> {
    const addresses = await resolve(hostname);
    const allowed = guard ? await guard(hostname, addresses) : addresses;
    if (allowed.length === 0) throw privateAddressError(hostname, addresses.join(', '));
    return allowed;
  }

  /** The proxy picks the address, so all must pass. A name that only it can resolve does. */
  async function vetForProxy({ hostname }: Endpoint, { hidesNames }: Proxy): Promise<void> {
    if (!guard) return;
    const addresses = await (hidesNames ? withoutLookup : resolve)(hostname).catch(() => []);
    const allowed = await guard(hostname, addresses);
    const refused = addresses.find((address) => !allowed.includes(address));
    if (refused) throw privateAddressError(hostname, refused);
  }

  async function direct(site: Endpoint, { signal, onLookup }: Connecting): Promise<Socket> {
    const lookedUp = onLookup?.();
    return openSocket(site, await addressesOf(site.hostname).finally(lookedUp), signal);
  }

  async function proxied(
    site: Endpoint,
    proxy: Proxy,
    { signal, onLookup }: Connecting,
  ): Promise<Socket> {
    const lookedUp = onLookup?.();
    await vetForProxy(site, proxy);
    let socket: Socket | undefined;
    try {
      socket = await openSocket(proxy, await resolve(proxy.hostname).finally(lookedUp), signal);
      if (proxy.secure) socket = await startTls(socket, proxy, insecure, signal);
      if (forwarderOf({ site, proxy })) return socket;
      const { openTunnel } = await import('./tunnel.js');
      await openTunnel(socket, proxy, site);
      return socket;
    } catch (error) {
      socket?.destroy();
      if (error instanceof PageError && error.kind === 'proxy') throw error;
      throw new PageError('proxy', `The proxy ${authorityOf(proxy)} failed: ${messageOf(error)}`);
    }
  }

  return async ({ site, proxy }, connecting) => {
    const socket = await (proxy ? proxied(site, proxy, connecting) : direct(site, connecting));
    return site.secure ? startTls(socket, site, insecure, connecting.signal) : socket;
  };
}
