// HTTP is a third of a fast crawl's work, so plain requests are made on another thread.
import { catchError, from, mergeMap, throwError, type Observable, type Observer } from 'rxjs';
import { PageError } from '../../../errors.js';
import type { HttpRequest, HttpResponse } from '../http.js';
import { connector, type Route } from './connect.js';
import type { Resolver } from './dns.js';
import { exchange } from './exchange.js';
import type { Pool } from './pool.js';
import type { Endpoint } from './socket.js';

/** All that the other thread needs. It looks up no name, so the address guard holds there too. */
export interface HandedOver {
  readonly request: Pick<HttpRequest, 'url' | 'method' | 'headers' | 'maxSize' | 'firstBytes'>;
  readonly site: Endpoint;
  readonly addresses: readonly string[];
  readonly insecure: boolean;
  readonly spoolDir: string;
}

export interface RequestThread {
  readonly isReady: boolean;
  fetch(job: HandedOver, onBytes: HttpRequest['onBytes']): Observable<HttpResponse>;
}

export type Send = (request: HttpRequest, route: Route) => Observable<HttpResponse>;

/** Whether nothing depends on the very moment at which a request leaves, or its headers come. */
const isPlain = ({ body, paced, readsBody, onLeaving }: HttpRequest, { proxy }: Route): boolean =>
  !body && !paced && !readsBody && !onLeaving && !proxy;

/** Requests a second. In a slower crawl this thread has time to spare, and the detour only adds to each wait. */
const LEAST_RATE = 400;
const SAMPLE = 200;

/** Counts a request, and tells whether the crawl has ever been fast. */
function paceMeter(): () => boolean {
  let [requests, since, isFast] = [0, performance.now(), false];
  return () => {
    if (!isFast && ++requests % SAMPLE === 0) {
      isFast = performance.now() - since < (1000 * SAMPLE) / LEAST_RATE;
      since = performance.now();
    }
    return isFast;
  };
}

/** @param addressesOf Gives only those that the guard allows. */
export function handingOver(
  sendHere: Send,
  thread: RequestThread,
  addressesOf: Resolver,
  { insecure, spoolDir }: Pick<HandedOver, 'insecure' | 'spoolDir'>,
): Send {
  const isFast = paceMeter();
  let takesTls = true;
  return (request, route) => {
    const { site } = route;
    if (!isPlain(request, route) || !isFast() || !thread.isReady || (site.secure && !takesTls))
      return sendHere(request, route);
    const { url, method, headers, maxSize, firstBytes, onLookup, onSent, onBytes } = request;
    const plain = { url, method, headers, maxSize, firstBytes };
    return from(addressesOf(site.hostname).finally(onLookup?.())).pipe(
      mergeMap((addresses) => {
        onSent?.();
        return thread.fetch({ request: plain, site, addresses, insecure, spoolDir }, onBytes);
      }),
      catchError((error: unknown) => {
        const isUntrusted = error instanceof PageError && error.remedy === 'insecure';
        if (!isUntrusted) return throwError(() => error);
        // The authorities that a program has told Node to trust hold for its own thread only.
        takesTls = false;
        return sendHere(request, route);
      }),
    );
  };
}

/** The other thread's part. Returns a function that lets go of the request. */
export function exchangeHandedOver(
  { request, site, addresses, insecure, spoolDir }: HandedOver,
  pool: Pool,
  onBytes: HttpRequest['onBytes'],
  observer: Observer<HttpResponse>,
): () => void {
  const connect = connector(() => Promise.resolve(addresses), undefined, insecure);
  const route = { site, proxy: undefined };
  return exchange({ ...request, onBytes }, route, { pool, connect, spoolDir }, observer);
}
