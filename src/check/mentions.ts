import { INERT_RUN } from '../text/html/tokenizer.js';
import { withSign } from '../web/html/action-marks.js';
import { cssReferences } from '../web/html/css.js';
import { Labels } from '../web/html/labels.js';
import { MAX_LINKS, refreshLinks, type LinkSource } from '../web/html/page-links.js';
import { htmlReferences } from '../web/html/references.js';
import { isHtml, mediaTypeOf } from '../web/http/content-type.js';
import { decodeAs, encodingOf } from '../web/http/decode.js';
import type { Link } from '../web/url/link.js';
import { baseOf, detached, linkCache } from '../web/url/resolve.js';
import { schemeMistake } from './verdict.js';

/** One place where a page or a style sheet names a URL. Its strings may point into the page. */
export interface LinkMention {
  readonly link: Link;
  /** As written, without the `#`; empty if there is none. */
  readonly fragment: string;
  readonly line: number;
  readonly text: string;
}

export interface Mentions {
  readonly mentions: readonly LinkMention[];
  /** The content of its robots meta tags. */
  readonly robots?: readonly string[];
  /** What a fragment can point to; undefined if this is no HTML. */
  readonly anchors?: readonly string[];
  /** The page's tag count and title. Error pages that one template made have the same shape. */
  readonly shape?: string;
}

/** Past this many, the rest of a page's are left out. A reader gives one more, to show that. */
export const MAX_MENTIONS = 10 * MAX_LINKS;

/** Reads every link of HTML and CSS, with where it stands. Make one for a crawl: it holds a cache. */
export function mentionReader(routes = false): (source: LinkSource) => Mentions {
  const resolverFor = linkCache({ routes });
  return (source) => {
    const mediaType = mediaTypeOf(source.contentType);
    const encoding = encodingOf(source.bytes, source);
    const text = decodeAs(source.bytes, encoding);
    const lineAt = lineFinder(text);
    const mentions: LinkMention[] = [];
    const add = (found: Link | undefined, href: string, start: number, label: string): void => {
      const link = found ?? (schemeMistake(href) ? { url: detached(href.trim()) } : undefined);
      if (!link || mentions.length > MAX_MENTIONS) return;
      const hash = link.embedded || link.url.includes('#') ? -1 : href.indexOf('#');
      const fragment = hash < 0 ? '' : href.slice(hash + 1).trimEnd();
      mentions.push({ link, fragment, line: lineAt(start), text: label });
    };

    if (!isHtml(mediaType)) {
      const resolve = resolverFor(baseOf(source.url, undefined, 'UTF-8'), true);
      for (const { href, start } of cssReferences(text)) add(resolve(href), href, start, '');
      return { mentions };
    }
    const labels = new Labels(text);
    const { references, base, metas, signOf } = htmlReferences(text, {
      xml: mediaType !== 'text/html',
      skip: INERT_RUN,
      onTag: (tag) => labels.onTag(tag),
      onText: (start, end) => labels.onText(start, end),
    });
    const from = baseOf(source.url, base?.href, encoding);
    const [linked, embedded] = [
      resolverFor(from, false, source.isRendered),
      resolverFor(from, true),
    ];
    const anchors = new Set(labels.anchors);
    for (const href of refreshLinks(source)) add(linked(href), href, 0, '');
    for (const reference of references) {
      const { kind, href, start, tagStart } = reference;
      // A link to an anchor that this page has is never reported, and manuals are full of them.
      if (!base && href.startsWith('#') && anchors.has(href.slice(1))) continue;
      const link = (kind === 'embedded' ? embedded : linked)(href);
      add(link && withSign(link, signOf(reference)), href, start, labels.of(tagStart));
    }
    for (const { href, start } of labels.previews) add(embedded(href), href, start, '');
    const robots = metas.flatMap(({ name, content }) => (name === 'robots' ? content : []));
    return { mentions, robots, anchors: labels.anchors, shape: labels.shape };
  };
}

/** Gives a function from an offset to its line. That goes on from its last answer, as offsets come nearly in order. */
function lineFinder(text: string): (offset: number) => number {
  const newline = text.includes('\n') ? '\n' : '\r';
  const ends: number[] = [];
  for (let at = -1; (at = text.indexOf(newline, at + 1)) >= 0;) ends.push(at);
  let index = 0;
  return (offset) => {
    while (index > 0 && (ends[index - 1] as number) >= offset) index--;
    while ((ends[index] ?? Infinity) < offset) index++;
    return index + 1;
  };
}
