import type { ClientRequest } from 'node:http';
import type { Observer } from 'rxjs';
import { PageError } from '../../../errors.js';
import { originOf } from '../../url/url.js';
import { NO_BODY, type Body } from '../body.js';
import { mediaTypeOf } from '../content-type.js';
import { locationOf, type HttpRequest, type HttpResponse } from '../http.js';
import { isSafe } from '../queued-request.js';
import { forwarderOf, type Connect, type Route } from './connect.js';
import { GZIP_TYPE, isGzipFile } from './gzip.js';
import { proxyRefusal, responseFailure } from './failure.js';
import { mendHeads, type Head } from './head.js';
import type { Pool } from './pool.js';
import { readBody } from './read-body.js';
import { send, type RawResponse } from './send.js';
import { authorityOf } from './socket.js';

export interface Transport {
  readonly pool: Pool;
  readonly connect: Connect;
  readonly spoolDir: string;
}

/** A redirect's body is never read, so that a broken or endless one cannot spoil it. */
const wantsBody = ({ method, firstBytes, readsBody }: HttpRequest, head: Head): boolean =>
  method !== 'HEAD' &&
  firstBytes !== 0 &&
  readsBody?.(mediaTypeOf(head.headers['content-type']), head.status) !== false &&
  head.status !== 204 &&
  head.status !== 304 &&
  locationOf(head) === undefined;

/** Takes one request from its socket to its last byte. Returns a function that lets go of it all. */
export function exchange(
  request: HttpRequest,
  route: Route,
  { pool, connect, spoolDir }: Transport,
  observer: Observer<HttpResponse>,
): () => void {
  // A connection through one proxy must not carry a request that is meant for another.
  const origin = originOf(request.url) + (route.proxy ? ` ${route.proxy.id}` : '');
  const forwarder = forwarderOf(route);
  let outgoing: ClientRequest | undefined;
  let connecting: AbortController | undefined;
  let cancelBody: (() => void) | undefined;
  let over = false;

  function fail(error: unknown): void {
    if (!over) observer.error(error);
  }

  function open(created: ClientRequest): void {
    connecting = new AbortController();
    connect(route, { signal: connecting.signal, onLookup: request.onLookup }).then((socket) => {
      connecting = undefined;
      if (over) return void socket.destroy();
      mendHeads(socket);
      pool.adopt(origin, socket);
      created.onSocket(socket);
    }, fail);
  }

  function attempt(fresh: boolean): void {
    let reused = false;
    send(request, route.site.secure, {
      prepare(created) {
        outgoing = created;
        if (request.onSent) created.on('finish', () => over || request.onSent?.());
        if (forwarder) {
          created.path = request.url;
          for (const header of Object.entries(forwarder.headers)) created.setHeader(...header);
        }
        const socket = fresh ? undefined : pool.take(origin);
        reused = socket !== undefined;
        if (socket) created.onSocket(socket);
        else open(created);
      },
      answer,
      fail(error) {
        if (over) return;
        // The server may have closed a kept-alive socket just as the request left.
        const mayRepeat = !request.paced && isSafe(request.method);
        if (reused && mayRepeat && !(error instanceof PageError)) attempt(true);
        else fail(responseFailure(error));
      },
    });
  }

  function answer({ head, wire, arrived }: RawResponse): void {
    if (over) return;
    if (forwarder && head.status === 407) return fail(proxyRefusal(authorityOf(forwarder), 407));

    const isArchive = isGzipFile(request.url, head.headers);
    const headers = isArchive ? { ...head.headers, 'content-type': GZIP_TYPE } : head.headers;
    const done = (body: Body): void => {
      const { status, statusText, cookies } = head;
      observer.next({ status, statusText, headers, cookies, body });
      observer.complete();
    };
    if (!wantsBody(request, head)) {
      // Reading to the end of what is here already saves the socket for the next request.
      if (arrived) wire.on('close', () => done(NO_BODY)).resume();
      else done(NO_BODY);
      return;
    }
    try {
      cancelBody = readBody(wire, { request, headers, isArchive, spoolDir, done, fail });
    } catch (error) {
      fail(error);
    }
  }

  attempt(false);
  return () => {
    over = true;
    connecting?.abort();
    cancelBody?.();
    // Does nothing once the socket has gone back to the pool.
    outgoing?.destroy();
  };
}
