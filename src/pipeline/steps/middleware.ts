import { STATUS_CODES } from 'node:http';
import {
  defer,
  isObservable,
  map,
  mergeMap,
  of,
  throwIfEmpty,
  type Observable,
  type ObservableInput,
} from 'rxjs';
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
export type Middleware = (
  next: Http,
) => (request: HttpRequest) => ObservableInput<Reply | Observable<Reply>>;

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
        // An async step that ends in `return next(request)` gives a promise of an Observable.
        mergeMap((reply) => (isObservable(reply) ? (reply as Observable<Reply>) : of(reply))),
        throwIfEmpty(() => new PageError('pipeline', 'a middleware completed without a response')),
        map(responseOf),
      );
  };

function responseOf(reply: Reply): HttpResponse {
  const { status, statusText = STATUS_CODES[status] ?? '', headers = {}, body = '' } = { ...reply };
  const isRaw = typeof body === 'string' || body instanceof Uint8Array;
  if (!Number.isInteger(status) || !(isRaw || typeof body?.bytes === 'function')) {
    throw new PageError(
      'pipeline',
      'a middleware must give what next() gives, or { status, headers?, body? } with text or bytes as its body',
    );
  }
  const fields = Object.entries(headers).map(
    ([name, value]) => [name.toLowerCase(), value] as const,
  );
  return {
    status,
    statusText,
    headers: Object.fromEntries(fields),
    body: isRaw ? memoryBody(Buffer.from(body)) : body,
    copy: status === 304 ? reply.copy : undefined,
  };
}
