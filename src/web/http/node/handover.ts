import type { Observable } from 'rxjs';
import type { HttpRequest, HttpResponse } from '../http.js';
import type { Route } from './connect.js';
import type { Resolver } from './dns.js';
import { authorityOf, type Endpoint } from './socket.js';

/** All that another thread needs to make a request. It looks up no name, so the address guard holds there too. */
export interface HandedOver {
  readonly request: Pick<HttpRequest, 'url' | 'method' | 'headers' | 'maxSize' | 'download'>;
  readonly site: Endpoint;
  readonly addresses: readonly string[];
  readonly insecure: boolean;
  readonly spoolDir: string;
}

/** Makes a request on another thread. Undefined if there is none to make it. */
export type ThreadFetch = (job: HandedOver) => Observable<HttpResponse> | undefined;

/** The other thread needs connections of its own, which only a host with many pages repays. */
const REQUESTS_TO_HAND_OVER = 200;
const MAX_HOSTS = 1000;
/** Addresses are asked for again after half of this time. */
const ADDRESS_LIFETIME = 60_000;

interface Host {
  requests: number;
  addresses?: readonly string[];
  foundAt: number;
  askedAt: number;
}

/** Whether a request needs nothing from this thread once it has been handed over. */
const isPlain = (
  { method, body, paced, readsBody, firstBytes }: HttpRequest,
  { proxy }: Route,
): boolean =>
  method === 'GET' && !body && !proxy && !paced && !readsBody && firstBytes === undefined;

/** Hands the plain requests to a busy host over to another thread, as HTTP is a third of a fast crawl's work. */
export function handover(
  onThread: ThreadFetch,
  addressesOf: Resolver,
  settings: Pick<HandedOver, 'insecure' | 'spoolDir'>,
): (request: HttpRequest, route: Route) => Observable<HttpResponse> | undefined {
  const hosts = new Map<string, Host>();

  function hostOf(site: Endpoint): Host {
    let host = hosts.get(authorityOf(site));
    if (host) return host;
    if (hosts.size >= MAX_HOSTS) hosts.clear();
    hosts.set(authorityOf(site), (host = { requests: 0, foundAt: 0, askedAt: -Infinity }));
    return host;
  }

  return (request, route) => {
    const { site } = route;
    const host = isPlain(request, route) ? hostOf(site) : undefined;
    if (!host || ++host.requests < REQUESTS_TO_HAND_OVER) return undefined;
    const now = performance.now();
    if (now - host.askedAt > ADDRESS_LIFETIME / 2) {
      host.askedAt = now;
      addressesOf(site.hostname).then(
        (addresses) => Object.assign(host, { addresses, foundAt: now }),
        // Requests are then made here, where they meet the fault and report it.
        () => (host.addresses = undefined),
      );
    }
    const { addresses, foundAt } = host;
    if (!addresses || now - foundAt > ADDRESS_LIFETIME) return undefined;
    const { url, method, headers, maxSize, download } = request;
    if (download) download.arrived = new Float64Array(new SharedArrayBuffer(8));
    return onThread({
      request: { url, method, headers, maxSize, download },
      site,
      addresses,
      ...settings,
    });
  };
}
