/** `text/html` for `Text/HTML; charset=utf-8`; empty when there is no header. */
export function mediaTypeOf(contentType = ''): string {
  const end = contentType.search(/[;,]/);
  return (end < 0 ? contentType : contentType.slice(0, end)).trim().toLowerCase();
}

export function charsetOf(contentType = ''): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType)?.[1];
}

export const isHtml = (mediaType: string): boolean =>
  mediaType === 'text/html' || mediaType === 'application/xhtml+xml';

/** What a browser takes for HTML when the server names no type. */
export const startsLikeHtml = (bytes: Buffer): boolean =>
  /^\ufeff?\s*<(?:!--|(?:!doctype html|html|head|body|title|script|style|div|table|h1|br|[abp])[\s>])/i.test(
    bytes.toString('utf8', 0, 512),
  );
