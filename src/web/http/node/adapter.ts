import { tmpdir } from 'node:os';
import { from, Observable, type Subscriber } from 'rxjs';
import { PageError } from '../../../errors.js';
import { parseWebUrl } from '../../url/url.js';
import type { Http, HttpResponse, LookUp, Proxies } from '../http.js';
import { connector, withoutLookup } from './connect.js';
import { NameCache, type Resolver } from './dns.js';
import { exchange, type Transport } from './exchange.js';
import { addressGuard } from './guard.js';
import { socketPool } from './pool.js';
import { proxyChooser, type Proxy } from './proxy.js';
import { endpointOf } from './socket.js';
import { SystemResolver } from './system-resolver.js';

export interface NodeHttpOptions {
  /** An http, https or socks5 URL. Default: http_proxy, https_proxy, all_proxy and no_proxy. */
  readonly proxy?: Proxies;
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

interface NodeHttp {
  readonly http: Http;
  readonly lookUp: LookUp;
  /** Fails the requests in flight and closes every socket. */
  readonly close: () => void;
}

/** The HTTP port on node-fetch. */
export function nodeHttp(options: NodeHttpOptions = {}): NodeHttp {
  const system = new SystemResolver();
  const names = new NameCache(options.resolve ?? system.resolve);
  const proxyFor = proxyChooser(options.proxy);
  const resolveSeed: Resolver = async (hostname) => {
    const sites = [`http://${hostname}`, `https://${hostname}`].map((url) =>
      endpointOf(new URL(url)),
    );
    const isHidden = sites.some((site) => proxyFor(site)?.hidesNames);
    return (isHidden ? withoutLookup : names.resolve)(hostname);
  };
  const guard = options.guard && addressGuard(options.guard, resolveSeed);
  const { insecure = false, spoolDir = tmpdir() } = options;
  const transport: Transport = {
    pool: socketPool(),
    connect: connector(names.resolve, guard, insecure),
    spoolDir,
  };
  const inFlight = new Set<Subscriber<HttpResponse>>();

  const http: Http = (request) =>
    new Observable((subscriber) => {
      const url = parseWebUrl(request.url);
      if (!url) throw new PageError('pipeline', 'Only http and https URLs can be fetched.');
      const site = endpointOf(url);
      const route = { site, proxy: proxyFor(site, request) };
      const release = exchange(request, route, transport, subscriber);
      inFlight.add(subscriber);
      return () => {
        inFlight.delete(subscriber);
        release();
      };
    });

  const lookUp: LookUp = (origin) => {
    // There is no telling whether the name is ours to look up.
    if (typeof options.proxy === 'function') return undefined;
    const site = endpointOf(new URL(origin));
    let proxy: Proxy | undefined;
    try {
      proxy = proxyFor(site);
    } catch {
      // The request will report what is wrong with the proxy.
      return undefined;
    }
    // Behind a proxy, only the guard wants the site's addresses.
    const isNeeded = !proxy || (guard && !proxy.hidesNames);
    const pending = isNeeded && names.prefetch(site.hostname);
    return pending ? from(pending) : undefined;
  };

  function close(): void {
    for (const subscriber of Array.from(inFlight)) {
      subscriber.error(new PageError('reset', 'The HTTP client was closed.'));
    }
    transport.pool.close();
    names.close();
    system.close();
  }

  return { http, lookUp, close };
}
