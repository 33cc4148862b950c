import { absoluteUrl, routeOf } from '../url/url.js';
import { sniffMediaType } from './content-type.js';
import { isRedirect, locationOf, NOTE, type HttpResponse } from './http.js';

/** A response, less its body. */
export interface Answer extends Pick<HttpResponse, 'status' | 'statusText' | 'headers'> {
  readonly contentType: string;
  readonly bytes: number;
  /** The absolute target of a redirect or of a forwarding page. */
  readonly location?: string;
}

export function answerOf(url: string, response: HttpResponse, routes = false): Answer {
  const { status, statusText, headers, body } = response;
  const target = locationOf(response) ?? headers[NOTE.forwardsTo];
  // As in a browser, a redirect that names no fragment keeps that of the request.
  const kept = isRedirect(status) && !target?.includes('#') ? routeOf(url) : '';
  const location = target === undefined ? undefined : absoluteUrl(target + kept, url, routes);
  const contentType = sniffMediaType(response);
  return { status, statusText, headers, contentType, bytes: body.size, location };
}
