import type { Fetch } from '../operators/task.js';
import { isHtml, mediaTypeOf, startsLikeHtml } from '../web/http/content-type.js';
import { decodeText } from '../web/http/decode.js';
import { lazyDom, loadDom } from '../web/html/dom.js';
import { locationOf, type HttpResponse } from '../web/http/http.js';
import { absoluteUrl } from '../web/url/url.js';

/** A response as pipelines see it. */
export function fetchOf(url: string, response: HttpResponse, defaultEncoding: string): Fetch {
  const { status, statusText, headers, body } = response;
  const contentType =
    mediaTypeOf(headers['content-type']) ||
    (!body.spool && startsLikeHtml(body.bytes()) ? 'text/html' : '');
  const target = locationOf(response);
  const location = target === undefined ? undefined : absoluteUrl(target, url);

  let decoded: string | undefined;
  const hints = { contentType: headers['content-type'] || contentType, defaultEncoding };
  const text = (): string => (decoded ??= decodeText(body.bytes(), hints));
  const $ = lazyDom(() =>
    loadDom(text(), { baseURI: url, xml: contentType.endsWith('xml') && !isHtml(contentType) }),
  );
  return { status, statusText, headers, contentType, location, body, text, $ };
}
