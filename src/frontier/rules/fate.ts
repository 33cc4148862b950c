import { hasWords, pageWords, type PageWords } from '../../web/html/page-words.js';
import { answerOf } from '../../web/http/answer.js';
import { contentTypeOf, isHtml } from '../../web/http/content-type.js';
import { decodeText } from '../../web/http/decode.js';
import { isPageStatus, isSuccess, type HttpResponse } from '../../web/http/http.js';
import { isGone } from './copy.js';
import { fateOfRedirect, fateOfText, KEPT, type Fate } from './site-change.js';
import type { Copy } from '../storage/url-store.js';

/** No notice is larger, and a larger copy is not worth reading for this. */
const MAX_BYTES = 4 * 2 ** 20;

/** What a response says has become of a page; undefined if it says nothing, as a 503 does. */
export function fateOf(
  url: string,
  response: HttpResponse,
  before: Copy,
  defaultEncoding: string,
): Fate | undefined {
  const answer = answerOf(url, response);
  const { status, location, contentType } = answer;
  if (location) return fateOfRedirect(url, location);
  if (status === 304) return KEPT;
  if (!isSuccess(status) && !isGone(status)) return undefined;
  if (!isPageStatus(status)) return { type: 'missing', answer: String(status) };
  if (isHtml(before.contentType) && !isHtml(contentType))
    return { type: 'missing', answer: 'with no HTML' };

  const { body } = response;
  const isSame = before.bytes === body.size && contentType === before.contentType;
  const mayBeNotice = isHtml(contentType) || /plain|json|xml$/.test(contentType);
  if (!mayBeNotice || body.size > MAX_BYTES) return KEPT;
  if (isSame && (before.body?.bytes().equals(body.bytes()) ?? true)) return KEPT;

  const wordsOf = (version: Copy): PageWords | undefined => {
    if (!version.body || version.bytes > MAX_BYTES || !hasWords(version.contentType))
      return undefined;
    const hints = { contentType: contentTypeOf(version), defaultEncoding };
    return pageWords(url, version.contentType, decodeText(version.body.bytes(), hints));
  };
  const now = wordsOf({ ...answer, body });
  return now ? fateOfText(now, wordsOf(before)) : KEPT;
}
