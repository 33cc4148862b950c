import { headOf } from './body.js';
import type { Headers, HttpResponse } from './http.js';

/** `text/html` for `Text/HTML; charset=utf-8`; empty when there is no header. */
export function mediaTypeOf(contentType = ''): string {
  const end = contentType.search(/[;,]/);
  return (end < 0 ? contentType : contentType.slice(0, end)).trim().toLowerCase();
}

export function charsetOf(contentType = ''): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType)?.[1];
}

/** Of several Content-Type values, the last valid one counts. A repeat keeps the charset named before. */
export function lastType(contentTypes: string): string {
  let last = '';
  for (const [value] of contentTypes.matchAll(/(?:[^,"]|"[^"]*"?)+/g)) {
    const mediaType = mediaTypeOf(value);
    if (!mediaType.includes('/') || mediaType === '*/*') continue;
    if (mediaType !== mediaTypeOf(last) || charsetOf(value) || !charsetOf(last))
      last = value.trim();
  }
  return last || contentTypes;
}

export const isHtml = (mediaType: string): boolean =>
  mediaType === 'text/html' || mediaType === 'application/xhtml+xml';

/** What a browser takes for HTML when the server names no type. */
export const startsLikeHtml = (bytes: Buffer): boolean =>
  /^\ufeff?\s*<(?:!--|(?:!doctype html|html|head|body|title|script|style|div|table|h1|br|[abp])[\s>])/i.test(
    bytes.toString('utf8', 0, 512),
  );

/** What servers call a file that they offer for download, or know nothing of. */
const ANY_FILE = /^$|octet-?stream|download|unknown|binary|\/x-pdf|acrobat/;

/** The media type that a response declares, or else the one that a browser would take it for. */
export function sniffMediaType({ headers, body }: Pick<HttpResponse, 'headers' | 'body'>): string {
  const declared = mediaTypeOf(headers['content-type']);
  if (!ANY_FILE.test(declared)) return declared;
  const head = headOf(body, 1024);
  if (/^\s*%PDF-\d/.test(head.toString())) return 'application/pdf';
  return declared || (!body.spool && startsLikeHtml(head) ? 'text/html' : '');
}

/** What to decode a page by: its whole Content-Type header, or else its sniffed media type. */
export const contentTypeOf = (page: {
  readonly headers: Headers;
  readonly contentType: string;
}): string => page.headers['content-type'] || page.contentType;
