import { applyEdits, type Edit } from '../../text/format/edits.js';
import type { Span, Tag } from '../../text/html/tag.js';
import { htmlReferences, type Reference } from '../../web/html/references.js';
import { baseOf } from '../../web/url/resolve.js';
import { escapeCssUrl, relink, type Localise } from './rewrite.js';

export interface HtmlCopy {
  readonly url: string;
  /** What the original was written in, which decides how the queries of its links are encoded. */
  readonly encoding: string;
  readonly xml: boolean;
  /** Whether `#/glazes` leads to another page, as it does in a rendered crawl. */
  readonly hasRoutes?: boolean;
  /** The relative href of the copy itself. */
  readonly self: string;
  readonly localise: Localise;
}

type Place = Pick<Reference, 'href' | 'start' | 'end' | 'syntax' | 'escaped' | 'tagStart'>;

/** A saved page cannot answer a form, so these always lead to the site. */
const FORM_TARGETS = new Map([
  ['form', 'action'],
  ['button', 'formaction'],
  ['input', 'formaction'],
]);

const ESCAPES: Record<Reference['syntax'], (href: string) => string> = {
  url: (href) => href,
  srcset: (href) => href.replace(/,$/, '%2C'),
  refresh: (href) => href.replaceAll("'", '%27'),
  css: escapeCssUrl,
  script: (href) => href.replace(/['"`\\$]/g, '\\$&'),
};

/** A page with its links led to local copies or made absolute, to be saved as UTF-8. */
export function rewriteHtml(html: string, copy: HtmlCopy): string {
  const edits: Edit[] = [];
  const forms: Place[] = [];
  /** Every `<link href>`. The scan's references leave out hints such as `prefetch`, which need rewriting too. */
  const linkTags = new Map<number, Place>();
  /** For each tag, the edits that remove `integrity` and `crossorigin`, with which a browser refuses a local file. */
  const checks = new Map<number, Edit[]>();

  function onTag(tag: Tag): void {
    if (tag.closing) return;
    if (tag.name === 'meta') edits.push(...metaEdits(html, tag));
    const link = tag.name === 'link' && placeOf(tag, 'href');
    if (link) linkTags.set(tag.start, link);
    const form = FORM_TARGETS.has(tag.name) && placeOf(tag, FORM_TARGETS.get(tag.name)!);
    if (form) forms.push(form);

    const removals = ['integrity', 'crossorigin'].flatMap((name) => removal(html, tag, name));
    // These two speak for their <source> and <track> children as well.
    if (tag.name === 'video' || tag.name === 'audio') edits.push(...removals);
    else if (removals.length > 0) checks.set(tag.start, removals);
  }

  const found = htmlReferences(html, { xml: copy.xml, onTag });
  const base = baseOf(copy.url, found.base?.href, copy.encoding);
  const isOwnBase = base.url.href === copy.url;

  function rewrite(place: Place, localise: Localise): void {
    if (isOwnBase && (copy.hasRoutes ? /^(#(?![/!])|$)/ : /^(#|$)/).test(place.href)) return;
    const link = relink(place.href, base, localise);
    if (link === undefined) return;
    const text = ESCAPES[place.syntax](link.href);
    edits.push(place.escaped ? valueEdit(html, place, text) : { ...place, text });
    if (!link.isLocal) return;
    edits.push(...(checks.get(place.tagStart) ?? []));
    checks.delete(place.tagStart);
  }

  for (const reference of found.references) {
    if (linkTags.get(reference.tagStart)?.start !== reference.start)
      rewrite(reference, copy.localise);
  }
  for (const link of linkTags.values()) rewrite(link, copy.localise);
  for (const form of forms) rewrite(form, () => undefined);
  if (found.base) edits.push(valueEdit(html, found.base, copy.self));
  return applyEdits(html, edits).replace(/^(<\?xml[^>]*?encoding\s*=\s*["'])[^"'>]*/, '$1UTF-8');
}

function placeOf(tag: Tag, attribute: string): Place | undefined {
  const href = tag.attribute(attribute);
  if (!href) return undefined;
  return { href, ...tag.valueSpan(attribute)!, syntax: 'url', escaped: true, tagStart: tag.start };
}

function metaEdits(html: string, tag: Tag): Edit[] {
  const header = tag.attribute('http-equiv')?.trim().toLowerCase();
  // A policy names the places that a page may load from, and the disk is none of them.
  if (header === 'content-security-policy') return [{ start: tag.start, end: tag.end, text: '' }];
  const charset = tag.valueSpan('charset');
  if (charset) return [valueEdit(html, charset, 'utf-8')];
  const content = header === 'content-type' && tag.valueSpan('content');
  return content ? [valueEdit(html, content, 'text/html;charset=utf-8')] : [];
}

/** Replaces an attribute's value. Its escapes are safe with either quote or none, and in XML text. */
export function valueEdit(html: string, { start, end }: Span, value: string): Edit {
  const text = value.replace(/[&"'<>\s]/g, (mark) =>
    mark === '&' ? '&amp;' : `&#${mark.charCodeAt(0)};`,
  );
  if (start < end || /["']/.test(html.charAt(start - 1))) return { start, end, text };
  // An attribute that was written without a value.
  const hasEquals = html.slice(0, start).trimEnd().endsWith('=');
  return { start, end, text: `${hasEquals ? '' : '='}"${text}" ` };
}

function removal(html: string, tag: Tag, name: string): Edit[] {
  const span = tag.valueSpan(name);
  if (span === undefined) return [];
  const before = html.slice(tag.start, span.start);
  const match = new RegExp(`${name}\\s*(?:=\\s*(["'])?)?$`, 'i').exec(before)!;
  return [{ start: tag.start + match.index, end: span.end + (match[1] ? 1 : 0), text: '' }];
}
