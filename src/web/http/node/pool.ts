import type { Socket } from 'node:net';

/**
 * Kept-alive sockets. Node's own Agent bounds them only for each host, cannot be asked for a fresh
 * one, and cannot give up a connection that is still being set up.
 */
export interface Pool {
  /** The origin's idle socket that was used last. */
  take(origin: string): Socket | undefined;
  /** Keeps a new socket whenever a response has been read from it to the end. */
  adopt(origin: string, socket: Socket): void;
  close(): void;
}

const MAX_IDLE_SOCKETS = 256;
/** Routers forget a quiet connection without a word, and a request on it would hang. */
const MAX_IDLE_MS = 30_000;

export function socketPool(): Pool {
  const byOrigin = new Map<string, Socket[]>();
  /** Oldest first. */
  const idle = new Map<Socket, { readonly origin: string; readonly since: number }>();

  function remove(socket: Socket): void {
    const entry = idle.get(socket);
    if (!entry) return;
    idle.delete(socket);
    const sockets = byOrigin.get(entry.origin) ?? [];
    sockets.splice(sockets.lastIndexOf(socket), 1);
    if (sockets.length === 0) byOrigin.delete(entry.origin);
  }

  function drop(socket: Socket): void {
    remove(socket);
    socket.destroy();
  }

  function keep(origin: string, socket: Socket): void {
    if (!socket.writable || idle.has(socket)) return drop(socket);
    socket.unref();
    idle.set(socket, { origin, since: performance.now() });
    const sockets = byOrigin.get(origin);
    if (sockets) sockets.push(socket);
    else byOrigin.set(origin, [socket]);
    if (idle.size <= MAX_IDLE_SOCKETS) return;
    const [oldest = socket] = idle.keys();
    drop(oldest);
  }

  return {
    take(origin) {
      for (let socket; (socket = byOrigin.get(origin)?.at(-1)); drop(socket)) {
        const age = performance.now() - (idle.get(socket)?.since ?? 0);
        if (!socket.writable || age > MAX_IDLE_MS) continue;
        remove(socket);
        return socket.ref();
      }
      return undefined;
    },
    adopt(origin, socket) {
      socket.on('close', () => remove(socket));
      socket.on('free', () => keep(origin, socket));
      // Bytes that nobody asked for would be taken for the next response. The listener waits for
      // the first response's end, since it makes the socket flow.
      socket.once('free', () => socket.on('data', () => idle.has(socket) && drop(socket)));
    },
    close() {
      for (const socket of idle.keys()) drop(socket);
    },
  };
}
