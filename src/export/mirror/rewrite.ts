import { applyEdits } from '../../text/format/edits.js';
import { cssReferences } from '../../web/html/css.js';
import { resolveHref, type Base } from '../../web/url/resolve.js';
import { isWebUrl, parseUrl } from '../../web/url/url.js';

/** The relative href of the local copy of a URL, with its fragment; undefined if there is none. */
export type Localise = (url: URL) => string | undefined;

/** Where an href leads in a copy. Undefined if it stays as it is: `data:`, `mailto:`, or invalid. */
export function relink(
  href: string,
  base: Base,
  localise: Localise,
): { readonly href: string; readonly isLocal: boolean } | undefined {
  const url = resolveHref(href, base);
  if (url === undefined) return undefined;
  if (!isWebUrl(url)) return parseUrl(href) ? undefined : { href: url.href, isLocal: false };
  const local = localise(url);
  return { href: local ?? url.href, isLocal: local !== undefined };
}

/** For `url()`, with either quote or none. A serialised URL has no white space and no `<`. */
export const escapeCssUrl = (href: string): string => href.replace(/["'()\\]/g, '\\$&');

/** A style sheet with its links led to local copies or made absolute, to be saved as UTF-8. */
export function rewriteCss(css: string, base: Base, localise: Localise): string {
  const edits = cssReferences(css).flatMap(({ href, start, end }) => {
    const link = relink(href, base, localise);
    return link ? [{ start, end, text: escapeCssUrl(link.href) }] : [];
  });
  return applyEdits(css, edits).replace(/^@charset "[^"]*";/, '@charset "UTF-8";');
}
