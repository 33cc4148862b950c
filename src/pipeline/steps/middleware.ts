import { STATUS_CODES } from 'node:http';
import { defer, map, throwIfEmpty, type ObservableInput } from 'rxjs';
import { PageError } from '../../errors.js';
import { memoryBody, type Body } from '../../web/http/body.js';
import {
  checkedHeaders,
  type Http,
  type HttpRequest,
  type HttpResponse,
  type HttpStep,
} from '../../web/http/http.js';
import { absoluteUrl } from '../../web/url/url.js';

/** A response that a step gives by itself. */
export interface Reply extends Partial<Omit<HttpResponse, 'body'>> {
  readonly status: number;
  readonly body?: Body | string | Uint8Array;
}

/**
 * A step of your own in the request chain. It may change a request, wait, ask again, make other
 * requests through `next`, or answer by itself.
 */
export type Middleware = (next: Http) => (request: HttpRequest) => ObservableInput<Reply>;

/** Lets a step write requests and responses loosely, and makes them exact for its neighbours. */
export const asStep =
  (middleware: Middleware, maxSize: number): HttpStep =>
  (next) => {
    const send = middleware((request) =>
      defer(() =>
        next({
          ...request,
          url: absoluteUrl(request.url),
          method: request.method ?? 'GET',
          headers: checkedHeaders(request.headers ?? {}),
          body: request.body && Buffer.from(request.body),
          maxSize: request.maxSize ?? maxSize,
        }),
      ),
    );
    return (request) =>
      defer(() => send(request)).pipe(
        throwIfEmpty(() => new PageError('pipeline', 'a middleware completed without a response')),
        map(responseOf),
      );
  };

function responseOf({
  status,
  statusText = STATUS_CODES[status] ?? '',
  headers = {},
  body = '',
}: Reply): HttpResponse {
  const isRaw = typeof body === 'string' || body instanceof Uint8Array;
  const fields = Object.entries(headers).map(
    ([name, value]) => [name.toLowerCase(), value] as const,
  );
  return {
    status,
    statusText,
    headers: Object.fromEntries(fields),
    body: isRaw ? memoryBody(Buffer.from(body)) : body,
  };
}
