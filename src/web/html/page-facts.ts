import { messageOf } from '../../errors.js';
import { cutEnd, oneLine } from '../../text/format/printable.js';
import type { Tag } from '../../text/html/tag.js';
import {
  canonicalInHeader,
  hasRelation,
  parseJsonLd,
  readHtmlHead,
  type HtmlHead,
} from './head.js';
import type { Headers } from '../http/http.js';
import { robotsTags } from '../robots/robots.js';
import { detached } from '../url/resolve.js';
import { requestUrl } from '../url/url.js';

/** What an audit needs of one page. It is kept small, since the facts of all pages are in memory at once. */
export interface PageFacts {
  readonly title: string;
  readonly description: string;
  readonly hasH1: boolean;
  readonly noindex: boolean;
  readonly canonical: string | undefined;
  /** Its `hreflang` links. */
  readonly alternates: readonly string[];
  readonly frames: readonly string[];
  readonly imagesWithoutAlt: readonly string[];
  /** What it loads over plain http. */
  readonly insecure: readonly string[];
  readonly jsonLdFault: string | undefined;
}

/** The names under which a page tells the search engines that matter to leave it out. */
const ENGINES = ['robots', 'googlebot', 'bingbot'];

const FRAMES = new Set(['iframe', 'frame']);

/** Under this directive, a browser asks for everything over https. */
const UPGRADES = /upgrade-insecure-requests/i;

/** Gathers a page's facts while its head and references are read. */
export class FactFinder {
  private readonly alternates: string[] = [];
  private readonly images: string[] = [];
  private readonly robots: string[] = [];
  private hasH1 = false;
  private upgrades = false;

  onTag(tag: Tag): void {
    if (tag.closing) return;
    const { name } = tag;
    // A frameset has no body that could hold an h1, so it is not asked for one.
    this.hasH1 ||=
      name === 'frameset' ||
      name === 'h1' ||
      (tag.attribute('role') === 'heading' && tag.attribute('aria-level') === '1');
    if (name === 'link' && tag.attribute('hreflang') && hasRelation(tag, 'alternate'))
      this.alternates.push(tag.attribute('href') ?? '');
    if (name === 'img' && lacksAlt(tag)) this.images.push(tag.attribute('src') ?? '');
    if (name !== 'meta') return;
    const content = tag.attribute('content') ?? '';
    this.upgrades ||=
      /^content-security-policy$/i.test(tag.attribute('http-equiv') ?? '') &&
      UPGRADES.test(content);
    if (ENGINES.includes(tag.attribute('name')?.trim().toLowerCase() ?? ''))
      this.robots.push(content);
  }

  factsIn(
    { title, canonical, metas, jsonLdTexts, references, resolve }: HtmlHead,
    url: string,
  ): PageFacts {
    const absolute = (hrefs: readonly string[]): string[] => [
      ...new Set(hrefs.flatMap((href) => (resolve(href) ? requestUrl(resolve(href)!) : []))),
    ];
    const loaded =
      url.startsWith('https:') && !this.upgrades
        ? references.filter(({ kind, element }) => kind === 'embedded' || FRAMES.has(element))
        : [];
    return {
      title: detached(oneLine(title ?? '').trim()),
      description: detached(oneLine(metas.get('description') ?? '')),
      hasH1: this.hasH1,
      noindex: isHidden(this.robots),
      canonical: canonical && requestUrl(canonical),
      alternates: absolute(this.alternates),
      frames: absolute(
        references.filter(({ element }) => FRAMES.has(element)).map(({ href }) => href),
      ),
      imagesWithoutAlt: this.images.map((src) => detached(cutEnd(resolve(src)?.href ?? src, 200))),
      insecure: absolute(loaded.map(({ href }) => href)).filter((each) => each.startsWith('http:')),
      jsonLdFault: jsonLdTexts.map(faultIn).find(Boolean),
    };
  }
}

export function factsOf(html: string, url: string): PageFacts {
  const finder = new FactFinder();
  return finder.factsIn(readHtmlHead(html, url, finder), url);
}

/** A page's headers can say some of what its markup can. */
export function withHeaders(facts: PageFacts, headers: Headers, url: string): PageFacts {
  const named = canonicalInHeader(headers.link ?? '', url);
  return {
    ...facts,
    noindex: facts.noindex || isHidden([headers['x-robots-tag'] ?? '']),
    canonical: facts.canonical ?? (named && requestUrl(named)),
    insecure: UPGRADES.test(headers['content-security-policy'] ?? '') ? [] : facts.insecure,
  };
}

const isHidden = (robots: string[]): boolean =>
  ENGINES.some((name) => robotsTags(robots, name).noindex);

/** An empty `alt` marks an image as decoration, and so does ARIA. Nobody sees a hidden image or a counting pixel. */
const lacksAlt = (tag: Tag): boolean =>
  ['alt', 'aria-label', 'aria-labelledby', 'hidden'].every(
    (name) => tag.attribute(name) === undefined,
  ) &&
  !/^(presentation|none)$/.test(tag.attribute('role') ?? '') &&
  tag.attribute('aria-hidden') !== 'true' &&
  !['width', 'height'].every((side) => /^[01](px)?$/.test(tag.attribute(side) ?? ''));

function faultIn(jsonLd: string): string | undefined {
  try {
    parseJsonLd(jsonLd);
    return undefined;
  } catch (error) {
    return detached(messageOf(error));
  }
}
