import { cssReferences } from '../../web/html/css.js';
import { resolveHref, type Base } from '../../web/url/resolve.js';
import { isWebUrl, parseUrl } from '../../web/url/url.js';

/** The relative href of the local copy of a URL, with its fragment; undefined if there is none. */
export type Localise = (url: URL) => string | undefined;

/** Puts `text` in the place of a part of a source text. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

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

/** Of two edits that overlap, the one that starts first counts. */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  const pieces: string[] = [];
  let at = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    if (start < at) continue;
    pieces.push(source.slice(at, start), text);
    at = end;
  }
  return pieces.join('') + source.slice(at);
}
