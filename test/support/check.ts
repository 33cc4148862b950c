import { checkLinks, type CheckedLink, type CheckOptions } from 'rxcrawl';
import { from, lastValueFrom, toArray } from 'rxjs';
import { expect } from 'vitest';
import { serve, type Route } from './server.js';

/** Each result, of which a URL must have one, as `ok` or as `broken status`; without `prefix`. */
export function verdictsOf(results: readonly CheckedLink[], prefix = '') {
  const verdicts = Object.fromEntries(
    results.map(({ url, verdict, reason }) => [
      url.startsWith(prefix) ? url.slice(prefix.length) : url,
      reason ? `${verdict} ${reason}` : verdict,
    ]),
  );
  expect(Object.keys(verdicts)).toHaveLength(results.length);
  return verdicts;
}

/** Serves a site and checks it over real sockets. */
export async function checkSite(routes: Record<string, Route>, options?: CheckOptions, seed = '/') {
  const server = await serve(routes);
  const check = checkLinks({ retries: 0, ...options });
  const results = await lastValueFrom(from([server.origin + seed]).pipe(check, toArray()));
  return {
    server,
    results,
    verdicts: verdictsOf(results, server.origin),
    resultOf: (path: string) => results.find(({ url }) => url === server.origin + path)!,
    methodsOf: (path: string) =>
      server.requests.filter((request) => request.path === path).map(({ method }) => method),
  };
}
