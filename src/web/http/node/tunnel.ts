import { request } from 'node:http';
import type { Socket } from 'node:net';
import { withoutBrackets } from './dns.js';
import { proxyRefusal } from './failure.js';
import type { Proxy } from './proxy.js';
import { authorityOf, type Endpoint } from './socket.js';

/** Asks the proxy at the other end of `socket` to join it to the site. */
export const openTunnel = (socket: Socket, proxy: Proxy, site: Endpoint): Promise<void> =>
  (proxy.socks ? socksTunnel : httpTunnel)(socket, proxy, site);

function httpTunnel(socket: Socket, proxy: Proxy, site: Endpoint): Promise<void> {
  const path = authorityOf(site);
  const headers = { ...proxy.headers, host: path, connection: 'keep-alive' };
  return new Promise((resolve, reject) => {
    request({ method: 'CONNECT', path, headers, createConnection: () => socket })
      .on('connect', ({ statusCode = 0 }) => {
        if (statusCode >= 200 && statusCode < 300) resolve();
        else reject(proxyRefusal(authorityOf(proxy), statusCode));
      })
      .on('error', reject)
      .end();
  });
}

async function socksTunnel(socket: Socket, proxy: Proxy, site: Endpoint): Promise<void> {
  const { SocksClient } = await import('socks');
  const { hostname: host, port, username: userId, password } = proxy;
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: { type: 5, host, port, userId, password },
    destination: { host: withoutBrackets(site.hostname), port: site.port },
  });
}
