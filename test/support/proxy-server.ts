import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect, createServer as createTcpServer, type Socket } from 'node:net';
import { listen } from './raw-server.js';
import { certificate } from './tls-server.js';

// Whatever host these proxies are asked for, they go to that port on loopback.
const host = '127.0.0.1';

function join(socket: Socket, port: number, greeting: string | Buffer): void {
  const site = connect(port, host, () => {
    socket.write(greeting);
    socket.pipe(site).pipe(socket);
  });
  site.on('error', () => socket.destroy());
  socket.on('close', () => site.destroy());
}

/** An HTTP proxy. `login` is the `user:password` that it wants. */
export async function serveProxy({ login = '', secure = false } = {}) {
  const seen: string[] = [];
  const admits = ({ method, url, headers }: IncomingMessage) => {
    seen.push(`${method} ${url}`);
    return !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  };
  const server = secure ? createTlsServer(await certificate()) : createServer();
  server.on('request', (incoming, response) => {
    if (!admits(incoming)) return void response.writeHead(407).end();
    const { port, pathname, search } = new URL(incoming.url!);
    const { 'proxy-authorization': _login, ...headers } = incoming.headers;
    request({ host, port, path: pathname + search, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!)),
    )
      .on('error', () => response.writeHead(502).end())
      .end();
  });
  server.on('connect', (incoming: IncomingMessage, socket: Socket) => {
    if (!admits(incoming)) return void socket.end('HTTP/1.1 407 Who are you\r\n\r\n');
    join(socket, Number(incoming.url!.split(':').at(-1)), 'HTTP/1.1 200 OK\r\n\r\n');
  });
  const listening = await listen(server);
  return { ...listening, seen, address: `${host}:${listening.port}` };
}

/** A SOCKS5 proxy for host names, with no login. */
export async function serveSocks() {
  const seen: string[] = [];
  const server = createTcpServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [asked] = (await once(socket, 'data')) as [Buffer];
    seen.push(asked.subarray(5, -2).toString());
    join(socket, asked.readUInt16BE(asked.length - 2), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  });
  return { seen, address: `${host}:${(await listen(server)).port}` };
}
