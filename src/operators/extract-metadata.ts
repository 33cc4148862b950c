import { map, type OperatorFunction } from 'rxjs';
import { readHtmlHead } from '../web/html/head.js';
import { metadataIn, withLinkHeader, type Metadata } from '../web/html/metadata.js';
import { isHtml } from '../web/http/content-type.js';
import { isPageStatus } from '../web/http/http.js';
import { widen, type Page } from './task.js';

/**
 * Adds what a page says of itself: `canonical`, `author`, `published`, `openGraph` and `jsonLd`, with
 * URLs made absolute. It builds no DOM.
 *
 * ```text
 * page   p|
 * out    m|
 * ```
 */
export function extractMetadata<P extends Page>(): OperatorFunction<P, P & Metadata> {
  return map((page) => {
    const html = isPageStatus(page.status) && isHtml(page.contentType) ? page.text() : '';
    return widen(
      page,
      withLinkHeader(metadataIn(readHtmlHead(html, page.url)), page.headers.link, page.url),
    );
  });
}
