import { baseOf, resolveHref } from '../url/resolve.js';
import { parseUrl } from '../url/url.js';
import { htmlReferences } from './references.js';

const IN_HEADER = /<([^<>]*)>[^<]*?;\s*rel\s*=\s*(?:"[^"<]*)?\bcanonical\b/i;

/** The URL that a Link header calls canonical. */
export function canonicalInHeader(link: string, url: string): URL | undefined {
  const href = IN_HEADER.exec(link)?.[1];
  return href === undefined ? undefined : parseUrl(href, url);
}

/** The URL of a page's first `<link rel=canonical>`. Search engines ignore one in the body. */
export function canonicalInPage(html: string, url: string): URL | undefined {
  if (!/canonical/i.test(html)) return undefined;
  let href: string | undefined;
  let isInBody = false;
  const { base } = htmlReferences(html, {
    pagesOnly: true,
    onTag(tag) {
      isInBody ||= tag.name === 'body';
      if (isInBody || tag.name !== 'link') return;
      if (/(^|\s)canonical(\s|$)/i.test(tag.attribute('rel') ?? '')) href ??= tag.attribute('href');
    },
  });
  return href === undefined ? undefined : resolveHref(href, baseOf(url, base?.href, 'UTF-8'));
}
