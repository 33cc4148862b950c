import { mergeMap, of, type Observable } from 'rxjs';
import { PageError } from '../../errors.js';
import { MAX_REDIRECTS } from '../url/redirect-chain.js';
import { keepsSecrets } from '../url/scope.js';
import { parseWebUrl, requestUrl } from '../url/url.js';
import {
  isRedirect,
  locationOf,
  withoutHeaders,
  type Headers,
  type HttpRequest,
  type HttpResponse,
} from './http.js';
import { isSafe } from './queued-request.js';
import { withoutSecretHeaders } from './secrets.js';

export type Hop = Pick<HttpRequest, 'url' | 'method' | 'headers' | 'body'>;

/** The response at the end of any redirects, for a request that is no URL of the crawl. */
export function followRedirects<Request extends Hop>(
  request: Request,
  send: (hop: Request) => Observable<HttpResponse>,
  hops = 0,
): Observable<HttpResponse> {
  return send(request).pipe(
    mergeMap((response) => {
      const location = locationOf(response);
      if (location === undefined) return of(response);
      const next = parseWebUrl(location, request.url);
      if (!next || hops >= MAX_REDIRECTS) {
        throw new PageError('redirect-loop', `the redirects from ${request.url} lead nowhere`);
      }
      return followRedirects(
        redirected(request, response.status, requestUrl(next)),
        send,
        hops + 1,
      );
    }),
  );
}

/** The next request, as a browser would make it. */
function redirected<Request extends Hop>(request: Request, status: number, url: string): Request {
  const headers = headersAfterRedirect(request.headers, request.url, url);
  if (keepsMethod(request.method, status)) return { ...request, url, headers };
  return { ...request, url, headers: withoutBodyHeaders(headers), method: 'GET', body: undefined };
}

export const headersAfterRedirect = (headers: Headers, from: string, to: string): Headers =>
  keepsSecrets(from, to) ? headers : withoutSecretHeaders(headers);

/** As in browsers, 303 or a refresh turns any request into a GET, and 301 and 302 do so to a POST. */
export const keepsMethod = (method: Hop['method'], status: number): boolean =>
  status === 303 || !isRedirect(status) ? isSafe(method) : status >= 307 || method !== 'POST';

export const withoutBodyHeaders = (headers: Headers): Headers =>
  withoutHeaders(headers, /^content-/);
