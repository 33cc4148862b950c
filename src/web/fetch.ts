import type { CheerioAPI } from 'cheerio';
import { checkSize, lazyDom, loadDom } from '../text/html/dom.js';
import { answerOf } from './http/answer.js';
import type { Body } from './http/body.js';
import { contentTypeOf, isHtml } from './http/content-type.js';
import { decodeText } from './http/decode.js';
import type { Headers, HttpResponse } from './http/http.js';

/** What `fetchPage` adds to a task. */
export interface Fetch {
  /** @internal The file of the saved copy, if this is that copy in place of a 304. */
  readonly savedAs?: string;
  readonly status: number;
  readonly statusText: string;
  readonly headers: Headers;
  /** Such as `text/html`; empty if the server named none. */
  readonly contentType: string;
  /** The absolute target of a redirect or of a forwarding page. */
  readonly location: string | undefined;
  /** A body over 4 MB that is not HTML lies in a temporary file, gone when the pipeline ends. */
  readonly body: Body;
  /** The body, decoded as a browser would. */
  text(): string;
  /** The page as a cheerio DOM, which is built on first use. That throws past a limit on size or depth. */
  readonly $: CheerioAPI;
}

/** A response as pipelines see it. */
export function fetchOf(
  url: string,
  response: HttpResponse,
  defaultEncoding: string,
  routes = false,
): Fetch {
  const { status, statusText, headers, contentType, location } = answerOf(url, response, routes);
  const { body } = response;
  let decoded: string | undefined;
  const hints = { contentType: contentTypeOf({ headers, contentType }), defaultEncoding };
  const text = (): string => (decoded ??= decodeText(body.bytes(), hints));
  const $ = lazyDom(() => {
    checkSize(body.size);
    return loadDom(text(), {
      baseURI: url,
      xml: contentType.endsWith('xml') && !isHtml(contentType),
    });
  });
  return { status, statusText, headers, contentType, location, body, text, $ };
}
