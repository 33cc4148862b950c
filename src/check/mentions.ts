import { decodeHTML } from 'entities/decode';
import { cssReferences } from '../web/html/css.js';
import { MAX_LINKS, refreshLinks, type LinkSource } from '../web/html/page-links.js';
import { htmlReferences } from '../web/html/references.js';
import type { Tag } from '../text/html/tag.js';
import { INERT_RUN, INERT_TAG } from '../text/html/tokenizer.js';
import { isHtml, mediaTypeOf } from '../web/http/content-type.js';
import { decodeAs, encodingOf } from '../web/http/decode.js';
import type { Link } from '../web/url/link.js';
import { baseOf, detached, linkCache } from '../web/url/resolve.js';
import { schemeSlip } from './scheme-slips.js';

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
  /** What a fragment can point to; undefined if this is no HTML. */
  readonly anchors?: readonly string[];
  /** The same for pages that one template made with next to no content, such as error pages. */
  readonly shape?: string;
}

const MAX_TEXT = 200;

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
      const link = found ?? (schemeSlip(href) ? { url: detached(href.trim()) } : undefined);
      if (!link || mentions.length >= 10 * MAX_LINKS) return;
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
    const { references, base } = htmlReferences(text, {
      xml: mediaType !== 'text/html',
      skip: INERT_RUN,
      onTag: (tag) => labels.onTag(tag),
      onText: (start, end) => labels.onText(start, end),
    });
    const from = baseOf(source.url, base?.href, encoding);
    const [linked, embedded] = [resolverFor(from, false), resolverFor(from, true)];
    const anchors = new Set(labels.anchors);
    for (const href of refreshLinks(source)) add(linked(href), href, 0, '');
    for (const { kind, href, start, tagStart } of references) {
      // A link to an anchor that this page has is never reported, and manuals are full of them.
      if (!base && href.startsWith('#') && anchors.has(href.slice(1))) continue;
      add((kind === 'embedded' ? embedded : linked)(href), href, start, labels.of(tagStart));
    }
    for (const { href, start } of labels.previews) add(embedded(href), href, start, '');
    return { mentions, anchors: labels.anchors, shape: labels.shape };
  };
}

/** The scan passes over these, so they arrive as text. */
const INERT_TAGS = new RegExp(INERT_TAG, 'g');
const spaceFor = (tag: string): string => (/^<(p|div|li)[ >]/.test(tag) ? ' ' : '');

const PREVIEW = /^(og:(image|audio|video)(:url|:secure_url)?|twitter:image(:src)?)$/i;
const NAMED_BY_ATTRIBUTE = new Set(['a', 'area', 'img', 'input', 'iframe', 'frame']);

/** Gathers anchors and link texts while a page is scanned. */
class Labels {
  readonly anchors: string[] = [];
  /** What other sites show when the page is shared. */
  readonly previews: { href: string; start: number }[] = [];
  private readonly texts = new Map<number, { inner: string; fallback: string }>();
  private open: { inner: string; fallback: string } | undefined;
  private lastTag = '';
  private title = '';

  constructor(private readonly html: string) {}

  get shape(): string {
    let tags = 0;
    for (let at = -1; (at = this.html.indexOf('<', at + 1)) >= 0;) tags++;
    return `${tags} ${this.title}`;
  }

  onTag(tag: Tag): void {
    this.lastTag = tag.closing ? '' : tag.name;
    if (tag.name === 'a') this.open = undefined;
    if (tag.closing) return;
    const id = tag.attribute('id');
    const name = tag.name === 'a' ? tag.attribute('name') : undefined;
    if (id) this.anchors.push(id);
    if (name) this.anchors.push(name);
    const isPreview =
      tag.name === 'meta' && PREVIEW.test(tag.attribute('property') ?? tag.attribute('name') ?? '');
    const href = isPreview && tag.attribute('content')?.trim();
    if (href) this.previews.push({ href, start: tag.start });
    if (this.open && /^(br|p|div|li|h\d)$/.test(tag.name)) this.open.inner += ' ';
    if (!NAMED_BY_ATTRIBUTE.has(tag.name)) return;

    const fallback =
      tag.attribute('alt') ?? tag.attribute('aria-label') ?? tag.attribute('title') ?? '';
    const label = { inner: '', fallback };
    this.texts.set(tag.start, label);
    if (this.open) this.open.fallback ||= fallback;
    if (tag.name === 'a') this.open = label;
  }

  onText(start: number, end: number): void {
    if (this.lastTag === 'script' || this.lastTag === 'style') return;
    const { open, html } = this;
    if (this.lastTag === 'title') this.title ||= html.slice(start, Math.min(end, start + MAX_TEXT));
    if (open && open.inner.length < 10 * MAX_TEXT) {
      open.inner += html.slice(start, Math.min(end, start + 10 * MAX_TEXT));
    }
  }

  of(tagStart: number): string {
    const { inner = '', fallback = '' } = this.texts.get(tagStart) ?? {};
    const bare = inner.includes('<') ? inner.replace(INERT_TAGS, spaceFor) : inner;
    const text = (bare.includes('&') ? decodeHTML(bare) : bare).trim() || fallback.trim();
    return text.replace(/\s{2,}|[^\S ]/g, ' ').slice(0, MAX_TEXT);
  }
}

/** The line of an offset. Quick when offsets come nearly in order. */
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
