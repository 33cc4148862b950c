import { decodeHTML } from 'entities/decode';
import { startOf } from '../../text/format/printable.js';
import type { Tag } from '../../text/html/tag.js';
import { INERT_TAG } from '../../text/html/tokenizer.js';
import { isWebUrl } from '../url/url.js';
import { readHtmlHead, type HtmlHead } from './head.js';
import { FactFinder, type PageFacts } from './page-facts.js';

const MAX_TEXT = 200;

/** For speed, the scanner does not report tags that hold no link or anchor, so they arrive within the text. */
const INERT_TAGS = new RegExp(INERT_TAG, 'g');

const spaceFor = (tag: string): string => (/^<(p|div|li)[ >]/.test(tag) ? ' ' : '');

const PREVIEW = /^(og:(image|audio|video)(:url|:secure_url)?|twitter:image(:src)?)$/i;

const NAMED_BY_ATTRIBUTE = new Set(['a', 'area', 'img', 'input', 'iframe', 'frame']);

/** The names by which a fragment can lead to an element. */
export const anchorsOf = (tag: Tag): string[] =>
  [tag.attribute('id') ?? '', (tag.name === 'a' && tag.attribute('name')) || ''].filter(Boolean);

/** Gathers anchors and link texts while a page is scanned. */
export class Labels {
  readonly anchors: string[] = [];
  /** The images and media that other sites show when the page is shared. */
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
    this.anchors.push(...anchorsOf(tag));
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

  /** The text of the link whose tag starts here, or else its `alt`, `aria-label` or `title`. */
  of(tagStart: number): string {
    const { inner = '', fallback = '' } = this.texts.get(tagStart) ?? {};
    const bare = inner.includes('<') ? inner.replace(INERT_TAGS, spaceFor) : inner;
    const text = (bare.includes('&') ? decodeHTML(bare) : bare).trim() || fallback.trim();
    return startOf(text.replace(/\s{2,}|[^\S ]/g, ' '), MAX_TEXT);
  }
}

export interface LinkText {
  /** Without a fragment. */
  readonly url: string;
  readonly text: string;
}

/** The text of each link to another page, and the page's head and facts, from one pass. */
export function readLinkTexts(
  html: string,
  url: string,
): HtmlHead & { readonly links: LinkText[]; readonly facts: PageFacts } {
  const labels = new Labels(html);
  const finder = new FactFinder();
  const head = readHtmlHead(html, url, {
    onTag(tag) {
      labels.onTag(tag);
      finder.onTag(tag);
    },
    onText: (start, end) => labels.onText(start, end),
  });
  const targets = new Map<string, URL | undefined>();
  const links = head.references.flatMap(({ element, kind, href, tagStart }) => {
    const [address = ''] = href.split('#', 1);
    if (element !== 'a' || kind !== 'page' || !address) return [];
    if (!targets.has(address)) targets.set(address, head.resolve(address));
    const target = targets.get(address);
    const isOther = target && isWebUrl(target) && target.href !== url;
    return isOther ? [{ url: target.href, text: labels.of(tagStart) }] : [];
  });
  return { ...head, links, facts: finder.factsIn(head, url) };
}
