import { messageOf } from '../errors.js';
import { cutEnd, oneLine } from '../text/format/printable.js';
import type { Tag } from '../text/html/tag.js';
import { canonicalInHeader, hasRelation, parseJsonLd, readHtmlHead } from '../web/html/head.js';
import type { Headers } from '../web/http/http.js';
import { robotsTags } from '../web/robots/robots.js';
import { detached } from '../web/url/resolve.js';
import { requestUrl } from '../web/url/url.js';

/** What the rules need of one page. It is kept small, since the facts of all pages are in memory at once. */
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

export function factsOf(html: string, url: string, headers: Headers): PageFacts {
  const [alternates, images]: [string[], string[]] = [[], []];
  let policies = headers['content-security-policy'] ?? '';
  let hasH1 = false;
  const robots = [headers['x-robots-tag'] ?? ''];
  const { title, canonical, metas, jsonLdTexts, references, resolve } = readHtmlHead(html, url, {
    onTag(tag) {
      if (tag.closing) return;
      // A frameset has no body that could hold an h1, so it is not asked for one.
      hasH1 ||=
        tag.name === 'frameset' ||
        tag.name === 'h1' ||
        (tag.attribute('role') === 'heading' && tag.attribute('aria-level') === '1');
      if (tag.name === 'link' && tag.attribute('hreflang') && hasRelation(tag, 'alternate'))
        alternates.push(tag.attribute('href') ?? '');
      if (
        tag.name === 'meta' &&
        /^content-security-policy$/i.test(tag.attribute('http-equiv') ?? '')
      )
        policies += `;${tag.attribute('content')}`;
      const name = tag.name === 'meta' && tag.attribute('name')?.trim().toLowerCase();
      if (name && ENGINES.includes(name)) robots.push(tag.attribute('content') ?? '');
      if (tag.name === 'img' && lacksAlt(tag)) images.push(tag.attribute('src') ?? '');
    },
  });
  const absolute = (hrefs: readonly string[]): string[] => [
    ...new Set(hrefs.flatMap((href) => (resolve(href) ? requestUrl(resolve(href)!) : []))),
  ];
  // Under this directive, a browser asks for everything over https.
  const loaded =
    url.startsWith('https:') && !/upgrade-insecure-requests/i.test(policies)
      ? references.filter(({ kind, element }) => kind === 'embedded' || FRAMES.has(element))
      : [];
  const named = canonical ?? canonicalInHeader(headers.link ?? '', url);
  return {
    title: detached(oneLine(title ?? '').trim()),
    description: detached(oneLine(metas.get('description') ?? '')),
    hasH1,
    noindex: ENGINES.some((name) => robotsTags(robots, name).noindex),
    canonical: named && requestUrl(named),
    alternates: absolute(alternates),
    frames: absolute(
      references.filter(({ element }) => FRAMES.has(element)).map(({ href }) => href),
    ),
    imagesWithoutAlt: images.map((src) => detached(cutEnd(resolve(src)?.href ?? src, 200))),
    insecure: absolute(loaded.map(({ href }) => href)).filter((each) => each.startsWith('http:')),
    jsonLdFault: jsonLdTexts.map(faultIn).find(Boolean),
  };
}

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
