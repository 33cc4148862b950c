import { absoluteUrl } from '../url/url.js';
import { sniffMediaType } from './content-type.js';
import { locationOf, NOTE, type HttpResponse } from './http.js';

/** A response, less its body. */
export interface Answer extends Pick<HttpResponse, 'status' | 'statusText' | 'headers'> {
  readonly contentType: string;
  readonly bytes: number;
  /** The absolute target of a redirect or of a forwarding page. */
  readonly location?: string;
}

export function answerOf(url: string, response: HttpResponse): Answer {
  const { status, statusText, headers, body } = response;
  const target = locationOf(response) ?? headers[NOTE.forwardsTo];
  const location = target === undefined ? undefined : absoluteUrl(target, url);
  const contentType = sniffMediaType(response);
  return { status, statusText, headers, contentType, bytes: body.size, location };
}
