// The process behind generated.ts. It speaks just enough HTTP, to leave the cores to the crawler.
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { Shape, Traffic } from './generated.js';

const { addresses, pagesPerHost, fanOut, delay, lifetime } = JSON.parse(
  process.argv[2]!,
) as Shape & {
  addresses: string[];
};
const link = (n: number): string => `<li><a href="/page/${n}.html">Page ${n}</a></li>`;
const range = (from: number, to: number): number[] =>
  Array.from({ length: Math.max(0, Math.min(to, pagesPerHost) - from) }, (_, n) => from + n);
const NAVIGATION = `<nav><ul>${range(0, 10).map(link).join('')}</ul></nav>`;
const PROSE = `<p>${'A few words stand in for the text of a small page. '.repeat(10)}</p>`;

/** Pages form a tree. Each also links to one earlier page, which a cache of recent URLs misses. */
function page(n: number): string {
  const links = [...range(n * fanOut + 1, (n + 1) * fanOut + 1), Math.floor(n * 0.618)];
  return `<!doctype html><html><head><title>Page ${n}</title></head><body>${NAVIGATION}<h1>Page ${n}</h1>${PROSE}<ul>${links.map(link).join('')}</ul></body></html>`;
}

const traffic = { pages: 0, others: 0, firstAt: Infinity, lastAt: 0 } satisfies Traffic;

function answer(socket: Socket, request: string): void {
  const n = Number(/^GET \/page\/(\d+)\.html /.exec(request)?.[1]);
  const isPage = n < pagesPerHost;
  const body = isPage ? page(n) : '';
  traffic[isPage ? 'pages' : 'others']++;
  traffic.firstAt = Math.min(traffic.firstAt, Date.now());
  const send = (): void => {
    traffic.lastAt = Date.now();
    socket.write(
      `HTTP/1.1 ${isPage ? '200 OK' : '404 Not Found'}\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    );
  };
  if (delay > 0) setTimeout(send, delay);
  else send();
}

function converse(socket: Socket): void {
  let pending = '';
  socket.on('error', () => socket.destroy());
  socket.on('data', (chunk) => {
    const requests = (pending + chunk.toString('latin1')).split('\r\n\r\n');
    pending = requests.pop()!;
    for (const request of requests) answer(socket, request);
  });
}

const stop = (): boolean => process.kill(process.pid);
process.on('disconnect', stop);
setTimeout(stop, Math.min(lifetime * 1000, 2 ** 31 - 1));

// A listener for each address: the only single one that hears them all is open to the network.
let port = 0;
for (const address of addresses) {
  const server = createServer({ noDelay: true }, converse).listen(port, address);
  await once(server, 'listening');
  port = (server.address() as AddressInfo).port;
}
process.on('message', (message) => {
  process.send!(traffic);
  if (message === 'reset') Object.assign(traffic, { pages: 0, others: 0, firstAt: Infinity });
});
process.send!(port);
