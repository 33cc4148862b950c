import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';
import { demoRoutes } from './routes.js';

/** Serves the demo site on loopback. Port 0 is any free one. */
export async function serveDemo(port = 0): Promise<{ url: string; close: () => void }> {
  const files = sirv(fileURLToPath(new URL('site', import.meta.url)), { dev: true, etag: true });
  const routes = demoRoutes();
  const server = createServer((request, response) => {
    const route = routes[(request.url ?? '').replace(/\?.*/, '')];
    if (route) response.setHeader('content-type', 'text/html; charset=utf-8');
    (route ?? files)(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => void server.close(),
  };
}
