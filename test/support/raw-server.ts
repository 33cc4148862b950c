import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

export interface Listening {
  port: number;
  /** Every connection that was accepted. */
  sockets: Socket[];
  /** How many of them are still open. */
  open: () => number;
}

/** Runs any server on loopback until the test ends. */
export async function listen(server: Server): Promise<Listening> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  return { port, sockets, open: () => sockets.filter((socket) => !socket.destroyed).length };
}

/** Answers each request with whatever bytes the test likes. A string is sent as Latin-1, then EOF. */
export async function serveRaw(answer: string | ((socket: Socket, request: string) => unknown)) {
  const requests: string[] = [];
  const server = createServer({ noDelay: true }, (socket) =>
    socket.on('data', (data) => {
      const request = data.toString('latin1');
      requests.push(request);
      if (typeof answer === 'string') socket.end(answer, 'latin1');
      else answer(socket, request);
    }),
  );
  const listening = await listen(server);
  return { ...listening, requests, origin: `http://127.0.0.1:${listening.port}` };
}

/** A response's status line and headers. */
export const rawHead = (status: string, ...headers: string[]): string =>
  [`HTTP/1.1 ${status}`, ...headers, '', ''].join('\r\n');

/** A loopback port that was ours a moment ago, and on which nothing listens. */
export async function closedPort(): Promise<number> {
  const server = createServer();
  const { port } = await listen(server);
  await once(server.close(), 'close');
  return port;
}
