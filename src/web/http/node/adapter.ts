import { tmpdir } from 'node:os';
import { Observable, type Subscriber } from 'rxjs';
import { PageError } from '../../../errors.js';
import type { Http, HttpResponse } from '../http.js';
import { isWebUrl, parseUrl } from '../../url/url.js';
import { connector } from './connect.js';
import { cachedResolver, type Resolver } from './dns.js';
import { exchange, type Transport } from './exchange.js';
import { addressGuard } from './guard.js';
import { socketPool } from './pool.js';
import { proxyChooser } from './proxy.js';
import { endpointOf } from './socket.js';

export interface NodeHttpOptions {
  /** An http, https or socks5 URL. Default: http_proxy, https_proxy, all_proxy and no_proxy. */
  readonly proxy?: string;
  /** Accept any TLS certificate. */
  readonly insecure?: boolean;
  /** An existing folder for large bodies to stream to. Default: the system's temporary folder. */
  readonly spoolDir?: string;
  readonly resolve?: Resolver;
  /**
   * The seeds' host names, as `URL.hostname` gives them, in a set that may grow. They decide
   * whether private addresses are allowed. Without it, every address is.
   */
  readonly guard?: ReadonlySet<string>;
}

/** The HTTP port on node-fetch. `close` fails the requests in flight and closes every socket. */
export function nodeHttp(options: NodeHttpOptions = {}): { readonly http: Http; close(): void } {
  const resolve = cachedResolver(options.resolve);
  const guard = options.guard && addressGuard(options.guard, resolve);
  const proxyFor = proxyChooser(options.proxy);
  const transport: Transport = {
    pool: socketPool(),
    connect: connector(resolve, guard, options.insecure ?? false),
    spoolDir: options.spoolDir ?? tmpdir(),
  };
  const inFlight = new Set<Subscriber<HttpResponse>>();

  const http: Http = (request) =>
    new Observable((subscriber) => {
      const url = parseUrl(request.url);
      if (!url || !isWebUrl(url)) {
        throw new PageError('pipeline', 'Only http and https URLs can be fetched.');
      }
      const site = endpointOf(url);
      const release = exchange(request, { site, proxy: proxyFor(site) }, transport, subscriber);
      inFlight.add(subscriber);
      return () => {
        inFlight.delete(subscriber);
        release();
      };
    });

  function close(): void {
    for (const subscriber of Array.from(inFlight)) {
      subscriber.error(new PageError('reset', 'The HTTP client was closed.'));
    }
    transport.pool.close();
  }

  return { http, close };
}
