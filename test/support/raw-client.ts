import { lastValueFrom } from 'rxjs';
import { onTestFinished } from 'vitest';
import type { HttpRequest } from '../../src/web/http/http.js';
import { nodeHttp, type NodeHttpOptions } from '../../src/web/http/node/adapter.js';

/** The bare HTTP adapter, closed when the test ends. No name resolves unless the test says so. */
export function client(options: NodeHttpOptions = {}) {
  const adapter = nodeHttp({ resolve: names({}), ...options });
  onTestFinished(() => adapter.close());
  const request = (url: string, rest: Partial<HttpRequest> = {}) =>
    adapter.http({ url, method: 'GET', headers: {}, maxSize: 100e6, ...rest });
  const get = (url: string, rest?: Partial<HttpRequest>) => lastValueFrom(request(url, rest));
  const text = async (url: string, rest?: Partial<HttpRequest>) =>
    (await get(url, rest)).body.bytes().toString();
  return { request, get, text, close: () => adapter.close() };
}

/** A resolver that knows these names alone. */
export const names = (table: Record<string, string[]>) => async (hostname: string) => {
  const addresses = table[hostname];
  if (addresses) return addresses;
  throw Object.assign(new Error('not found'), { code: 'ENOTFOUND' });
};
