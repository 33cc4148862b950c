import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { needAddress } from './loopback.js';

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

/** HTML, or a handler. */
export type Route = string | Handler;

export interface TestServer {
  /** Such as `http://127.0.0.1:4711`. */
  origin: string;
  requests: { method: string; path: string; headers: IncomingMessage['headers']; at: number }[];
  /** The paths requested, in order, without /robots.txt. */
  paths: () => string[];
}

/** Serves routes on loopback until the test ends. Other paths go to the route `*`, or get 404. */
export async function serve(
  routes: Record<string, Route>,
  address = '127.0.0.1',
): Promise<TestServer> {
  await needAddress(address);
  const { server, ...site } = await listen(routes, address);
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return site;
}

/** The same for as long as the process lives. */
export async function listen(routes: Record<string, Route>, address = '127.0.0.1') {
  const requests: TestServer['requests'] = [];
  const server = createServer((request, response) => {
    const { url: path = '/', method = 'GET', headers } = request;
    requests.push({ method, path, headers, at: performance.now() });
    const fallback = path === '/robots.txt' ? undefined : routes['*'];
    const route = routes[path] ?? fallback ?? reply(404, 'Not found');
    void (typeof route === 'string' ? reply(200, route) : route)(request, response);
  });
  await once(server.listen(0, address), 'listening');
  return {
    server,
    origin: `http://${address}:${(server.address() as AddressInfo).port}`,
    requests,
    paths: () => requests.map(({ path }) => path).filter((path) => path !== '/robots.txt'),
  };
}

export const reply =
  (status: number, body: string | Uint8Array = '', headers = {}): Handler =>
  (_request, response) =>
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);

export const file = (type: string, body: string | Uint8Array): Handler =>
  reply(200, body, { 'content-type': type });

export const redirect = (location: string, status = 302): Handler =>
  reply(status, '', { location });

export const links = (...hrefs: string[]): string =>
  hrefs.map((href) => `<a href="${href}">${href}</a>`).join('\n');
