import type { Socket } from 'node:net';
import { messageOf, PageError } from '../../../errors.js';
import type { Resolver } from './dns.js';
import { privateAddressError, type Guard } from './guard.js';
import type { Proxy } from './proxy.js';
import { authorityOf, openSocket, startTls, type Endpoint } from './socket.js';

export interface Route {
  readonly site: Endpoint;
  readonly proxy: Proxy | undefined;
}

/** Opens a connection that is ready for a request, or fails with a `PageError`. */
export type Connect = (route: Route, signal: AbortSignal) => Promise<Socket>;

/** The proxy that takes the route's requests as they are, with no tunnel, if there is one. */
export const forwarderOf = ({ site, proxy }: Route): Proxy | undefined =>
  site.secure || proxy?.socks ? undefined : proxy;

export function connector(resolve: Resolver, guard: Guard | undefined, insecure: boolean): Connect {
  async function direct(site: Endpoint, signal: AbortSignal): Promise<Socket> {
    const addresses = await resolve(site.hostname);
    const allowed = guard ? await guard(site.hostname, addresses) : addresses;
    if (allowed.length === 0) throw privateAddressError(site.hostname, addresses.join(', '));
    return openSocket(site, allowed, signal);
  }

  /** The proxy picks the address, so all must pass. A name that only it can resolve does. */
  async function vetForProxy({ hostname }: Endpoint): Promise<void> {
    if (!guard) return;
    const addresses = await resolve(hostname).catch(() => []);
    const allowed = await guard(hostname, addresses);
    const refused = addresses.find((address) => !allowed.includes(address));
    if (refused) throw privateAddressError(hostname, refused);
  }

  async function proxied(site: Endpoint, proxy: Proxy, signal: AbortSignal): Promise<Socket> {
    await vetForProxy(site);
    let socket: Socket | undefined;
    try {
      socket = await openSocket(proxy, await resolve(proxy.hostname), signal);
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

  return async ({ site, proxy }, signal) => {
    const socket = await (proxy ? proxied(site, proxy, signal) : direct(site, signal));
    return site.secure ? startTls(socket, site, insecure, signal) : socket;
  };
}
