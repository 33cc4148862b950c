import { decodeHTML } from 'entities/decode';
import LinkHeader from 'http-link-header';
import { baseOf, resolveHref } from '../url/resolve.js';
import { parseUrl } from '../url/url.js';
import { htmlReferences, type HtmlReferences } from './references.js';
import type { Tag } from '../../text/html/tag.js';
import { INERT_RUN, type Scan } from '../../text/html/tokenizer.js';

/** The tags that metadata is read from, as they are written. */
export interface HtmlHead extends Pick<HtmlReferences, 'references'> {
  readonly title: string | undefined;
  readonly canonical: URL | undefined;
  /** The first content of each `<meta>`, by its name, property or itemprop in lower case. */
  readonly metas: ReadonlyMap<string, string>;
  readonly jsonLdTexts: readonly string[];
  readonly resolve: (href: string) => URL | undefined;
}

/** @param more Lets a caller gather more in the same pass. */
export function readHtmlHead(
  html: string,
  url: string,
  more: Partial<Pick<Scan, 'onTag' | 'onText'>> = {},
): HtmlHead {
  const metas = new Map<string, string>();
  const jsonLdTexts: string[] = [];
  const note = (name: string | undefined, value: string | undefined): void => {
    const key = name?.trim().toLowerCase();
    if (key && value?.trim() && !metas.has(key)) metas.set(key, value.trim());
  };
  let title: string | undefined;
  let canonical: string | undefined;
  let isInBody = false;
  let onNextText: ((text: string) => unknown) | undefined;

  const { base, references } = htmlReferences(html, {
    skip: INERT_RUN,
    onTag(tag) {
      more.onTag?.(tag);
      onNextText = undefined;
      if (tag.closing) return;
      const { name } = tag;
      isInBody ||= name === 'body';
      if (name === 'meta') {
        for (const key of ['name', 'property', 'itemprop'])
          note(tag.attribute(key), tag.attribute('content'));
      } else if (name === 'title' && tag.namespace === 'html') {
        onNextText = (text) => (title ??= decodeHTML(text));
      } else if (name === 'time') {
        note(tag.attribute('itemprop'), tag.attribute('datetime'));
      } else if (
        name === 'script' &&
        /^\s*application\/ld\+json/i.test(tag.attribute('type') ?? '')
      ) {
        onNextText = (text) => jsonLdTexts.push(text);
      } else if (name === 'a' && hasRelation(tag, 'author')) {
        onNextText = (text) => note('rel=author', decodeHTML(text.replace(/<[^>]*>/g, '')));
      } else if (name === 'link' && !isInBody && hasRelation(tag, 'canonical')) {
        // Search engines ignore one in the body.
        canonical ??= tag.attribute('href');
      }
    },
    onText(start, end) {
      more.onText?.(start, end);
      onNextText?.(html.slice(start, end));
    },
  });
  const from = baseOf(url, base?.href, 'UTF-8');
  const resolve = (href: string): URL | undefined => resolveHref(href, from);
  return {
    title,
    canonical: canonical === undefined ? undefined : resolve(canonical),
    metas,
    jsonLdTexts,
    resolve,
    references,
  };
}

export const hasRelation = (tag: Tag, relation: string): boolean =>
  (tag.attribute('rel') ?? '').toLowerCase().split(/\s+/).includes(relation);

/** The parser's time grows with the square of one link's length. */
const MAX_HEADER_LINK = 4096;

/** The URL that a Link header calls canonical. Each link is read by itself, so a malformed one spoils no other. */
export function canonicalInHeader(header: string, url: string): URL | undefined {
  const [canonical] = header.split(/,(?=\s*<)/).flatMap((link) => {
    try {
      return link.length > MAX_HEADER_LINK ? [] : LinkHeader.parse(link).rel('canonical');
    } catch {
      return [];
    }
  });
  return canonical && parseUrl(canonical.uri, url);
}

/** Old pages hide a script's text from older browsers in a comment or a CDATA section. It throws if invalid. */
export const parseJsonLd = (text: string): unknown =>
  JSON.parse(
    text
      .trim()
      .replace(
        /^(?:<!--|(?:\/\/|\/\*)?\s*<!\[CDATA\[(?:\s*\*\/)?)|(?:-->|(?:\/\/|\/\*)?\s?\]\]>(?:\s?\*\/)?)$/g,
        '',
      ),
  );
