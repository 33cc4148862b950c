import { contentTypeOf, isHtml, sniffMediaType } from '../http/content-type.js';
import { decodeAs, encodingOf } from '../http/decode.js';
import { isPageStatus, NOTE, type HttpResponse } from '../http/http.js';
import { baseOf, resolveHref, type Base } from '../url/resolve.js';
import { isWebUrl, normalizeEscapes, requestUrl } from '../url/url.js';
import { htmlReferences } from './references.js';
import { refreshUrls } from './values.js';

/** In seconds. A page that stays for longer is meant to be read. */
const MAX_DELAY = 1;
const SEARCHED_BYTES = 64 * 1024;
/** Characters of text, up to which a page says little more than where it has moved. */
const MAX_STUB_TEXT = 200;
/** The end of `http-equiv`. A search is quickest for a text that starts with a rare letter. */
const EQUIV = ['quiv', 'QUIV'].map((spelling) => Buffer.from(spelling));
const EQUALS_REFRESH = /^\s*=\s*["']?refresh/i;

/**
 * Where a page sends its visitors at once, by a Refresh header or a meta refresh.
 *
 * @param runsScripts If so, nothing in `<noscript>` counts.
 */
export function forwardingTarget(
  url: string,
  response: HttpResponse,
  defaultEncoding: string,
  runsScripts = NOTE.rendered in response.headers,
): URL | undefined {
  const { status, headers, body } = response;
  if (!isPageStatus(status)) return undefined;
  const mediaType = sniffMediaType(response);
  if (headers.refresh !== undefined && (isHtml(mediaType) || /^(text\/plain)?$/.test(mediaType))) {
    const target = targetOf(headers.refresh, url, baseOf(url, undefined, 'UTF-8'));
    if (target) return target;
  }
  if (!isHtml(mediaType)) return undefined;

  // This runs for every page, so most are ruled out without being decoded.
  if (!mayRefresh(body.bytes().subarray(0, SEARCHED_BYTES))) return undefined;
  const contentType = contentTypeOf({ headers, contentType: mediaType });
  const encoding = encodingOf(body.bytes(), { contentType, defaultEncoding });
  const { refresh, baseHref } = metaRefresh(
    decodeAs(body.bytes(), encoding),
    mediaType !== 'text/html',
    runsScripts,
  );
  return refresh === undefined
    ? undefined
    : targetOf(refresh, url, baseOf(url, baseHref, encoding));
}

const mayRefresh = (bytes: Buffer): boolean =>
  EQUIV.some((name) => {
    for (let at = bytes.indexOf(name); at >= 0; at = bytes.indexOf(name, at)) {
      at += name.length;
      if (EQUALS_REFRESH.test(bytes.toString('latin1', at, at + 200))) return true;
    }
    return false;
  });

function targetOf(refresh: string, url: string, base: Base): URL | undefined {
  const [mention] = refreshUrls(refresh);
  const target = mention && !(parseFloat(refresh) > MAX_DELAY) && resolveHref(mention.href, base);
  if (!target || !isWebUrl(target)) return undefined;
  const isReload =
    normalizeEscapes(requestUrl(target)) === normalizeEscapes(requestUrl(new URL(url)));
  return isReload ? undefined : target;
}

/**
 * The first meta refresh. One in `<noscript>` counts only on a stub: whole sites use it to send
 * visitors without scripts from every page to the same notice.
 */
function metaRefresh(
  html: string,
  xml: boolean,
  runsScripts: boolean,
): { refresh?: string; baseHref?: string } {
  let plain: string | undefined;
  let fallback: string | undefined;
  let isInNoscript = false;
  let isShown = true;
  let textLength = 0;
  const { base } = htmlReferences(html, {
    xml,
    pagesOnly: true,
    onTag(tag) {
      isShown = tag.closing || !/^(script|style|title)$/.test(tag.name);
      if (tag.name === 'noscript') isInNoscript = !tag.closing;
      if (tag.name !== 'meta' || tag.attribute('http-equiv')?.toLowerCase() !== 'refresh') return;
      if (isInNoscript) fallback ??= tag.attribute('content');
      else plain ??= tag.attribute('content');
    },
    onText(start, end) {
      if (isShown && !isInNoscript) textLength += html.slice(start, end).trim().length;
    },
  });
  return {
    refresh: plain ?? (!runsScripts && textLength <= MAX_STUB_TEXT ? fallback : undefined),
    baseHref: base?.href,
  };
}
