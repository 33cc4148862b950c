import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { needAddress } from './loopback.js';

export interface Request {
  readonly url: string;
  /** What the worker sent as X-Worker. */
  readonly worker: string;
  readonly at: number;
  /** A busy machine makes the server note a request late. It did not arrive before this. */
  readonly notBefore: number;
  answeredAt: number;
}

export interface WebShape {
  readonly hosts: number;
  readonly pagesPerHost: number;
  readonly latency: number;
  /** Its pages have an ETag, so one that is unchanged answers 304. */
  readonly isTagged?: boolean;
}

/** Hosts on loopback whose pages link within the host and to the next, and which log each request. */
export async function startWeb({ hosts, pagesPerHost, latency, isTagged }: WebShape) {
  const requests: Request[] = [];
  const origins: string[] = [];
  // From a new connection to its request's handler, it takes up to three turns of the event loop.
  const ticks = [0, 0, 0];
  const ticker = setInterval(() => ticks.push(performance.now()) && ticks.shift(), 2);
  let edition = 0;
  const bodyOf = (host: number, page: number): string =>
    `<title>${host}/${page}</title><p>Page ${page} of host ${host}.${page % 5 === 4 ? ` Edition ${edition}.` : ''}` +
    [1, 2, 3, 4]
      .map((child) => `/${(4 * page + child) % pagesPerHost}`)
      .concat(`${origins[(host + 1) % hosts]}/${(7 * page) % pagesPerHost}`)
      .map((href) => `<a href="${href}">on</a>`)
      .join('');

  const servers = Array.from({ length: hosts }, (_, host) =>
    createServer(({ url: path = '', headers }, response) => {
      const [url, worker] = [origins[host] + path, String(headers['x-worker'])];
      const request = {
        url,
        worker,
        at: performance.now(),
        notBefore: ticks[0]!,
        answeredAt: Infinity,
      };
      requests.push(request);
      setTimeout(() => {
        request.answeredAt = performance.now();
        if (path === '/robots.txt') return void response.end('User-agent: *\nDisallow: /3$\n');
        const body = bodyOf(host, Number(path.slice(1)));
        const etag = `"${hash('md5', body)}"`;
        if (headers['if-none-match'] === etag) return void response.writeHead(304).end();
        response
          .writeHead(200, { 'content-type': 'text/html', ...(isTagged && { etag }) })
          .end(body);
      }, latency);
    }),
  );
  for (const [host, server] of servers.entries()) {
    await needAddress(`127.0.0.${host + 1}`);
    await once(server.listen(0, `127.0.0.${host + 1}`), 'listening');
    origins.push(`http://127.0.0.${host + 1}:${(server.address() as AddressInfo).port}`);
  }
  return {
    origins,
    seeds: origins.map((origin) => `${origin}/0`),
    requests,
    /** Changes a fifth of the pages. */
    edit: () => edition++,
    close: (): void => {
      clearInterval(ticker);
      for (const server of servers) server.close().closeAllConnections();
    },
  };
}

/** Starts the built command, and kills it after `limit` ms. */
export function launch(cli: string, args: string[], limit: number) {
  const child = spawn(process.execPath, [cli, ...args], {
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: limit,
    killSignal: 'SIGKILL',
  });
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr]) => ({ code: child.exitCode, stdout, stderr }),
  );
  return { child, done };
}
