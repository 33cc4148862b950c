import { isAscii } from 'node:buffer';
import { NOTE, type Headers } from '../http/http.js';
import { contentTypeOf, isHtml, mediaTypeOf } from '../http/content-type.js';
import { cssReferences } from './css.js';
import { decodeAs, decodeText, encodingOf } from '../http/decode.js';
import { htmlReferences, type HtmlReferences } from './references.js';
import { refreshUrls } from './values.js';
import { parseUrl } from '../url/url.js';
import type { Link } from '../url/link.js';
import { baseOf, detached, linkCache, type HrefResolver } from '../url/resolve.js';
import { withSign, type ActionSign } from './action-marks.js';
import { NON_ASCII } from '../../text/html/characters.js';

export interface LinkSource {
  readonly url: string;
  /** The whole header; empty if there was none. */
  readonly contentType: string;
  /** The Refresh header, whose URL is a link of the page. */
  readonly refresh?: string;
  readonly isRendered?: boolean;
  readonly bytes: Buffer;
  readonly defaultEncoding: string;
}

/** All but the bytes, which a caller may have to hand to another thread. */
export const linkSourceOf = (
  url: string,
  page: { readonly headers: Headers; readonly contentType: string },
  defaultEncoding: string,
): Omit<LinkSource, 'bytes'> => ({
  url,
  contentType: contentTypeOf(page),
  refresh: page.headers.refresh,
  isRendered: NOTE.rendered in page.headers,
  defaultEncoding,
});

export interface PageLinks {
  /** In document order, each once. Actions come last. */
  readonly links: readonly Link[];
  /** The content of each `<meta name=robots>`, and of each meta named after the agent. */
  readonly robots: readonly string[];
}

/** Past this many distinct links, the rest of a page's are left out. A reader gives one more, to show that. */
export const MAX_LINKS = 100_000;
const ESCAPE = 0x1b;
/** Enough for a byte order mark, or for the `<?x` that gives UTF-16 away. */
const UTF16_SIGN_BYTES = 6;

/**
 * Reads the links of HTML and CSS; other types have none. Make one for a crawl: it holds the cache
 * of resolved hrefs. `agent` is the crawler's product token, in lower case.
 */
export function linkReader(options: {
  assets: boolean;
  agent: string;
  /** Keep `file:` links too, for a page that is read from disk. */
  files?: boolean;
  /** Keep fragments such as `#/glazes`, which are pages of their own when rendered. */
  routes?: boolean;
}): (source: LinkSource) => PageLinks {
  const { assets, agent } = options;
  const resolverFor = linkCache(options);

  function readHtml(source: LinkSource, xml: boolean): PageLinks {
    const { found, encoding } = scanHtml(source, xml, assets);
    const base = baseOf(source.url, found.base?.href, encoding);
    const links: Link[] = [];
    const addPage = collector(links, resolverFor(base, false, source.isRendered));
    const addEmbedded = assets ? collector(links, resolverFor(base, true)) : undefined;
    for (const href of refreshLinks(source)) addPage(href);
    const actions: [href: string, sign: ActionSign][] = [];
    for (const reference of found.references) {
      const { kind, href } = reference;
      const sign = found.signOf(reference);
      if (sign) actions.push([href, sign]);
      else if (kind === 'page') addPage(href);
      else if (kind === 'embedded') addEmbedded?.(href);
    }
    // These come last, since a URL that is also linked to plainly is a page, as `/items/12` is beside its "Delete".
    for (const [href, sign] of actions) addPage(href, sign);
    const robots = found.metas.filter(({ name }) => name === 'robots' || name === agent);
    return { links, robots: robots.map(({ content }) => detached(content)) };
  }

  function readCss(source: LinkSource): PageLinks {
    const links: Link[] = [];
    const add = collector(links, resolverFor(baseOf(source.url, undefined, 'UTF-8'), true));
    for (const { href } of cssReferences(decodeText(source.bytes, source))) add(href);
    return { links, robots: [] };
  }

  return (source) => {
    const mediaType = mediaTypeOf(source.contentType);
    if (isHtml(mediaType)) return readHtml(source, mediaType !== 'text/html');
    return assets && mediaType === 'text/css' ? readCss(source) : { links: [], robots: [] };
  };
}

/** Absolute, since a `<base>` does not apply to a header. */
export const refreshLinks = ({ refresh, url }: LinkSource): string[] =>
  refresh === undefined
    ? []
    : refreshUrls(refresh).map(({ href }) => parseUrl(href, url)?.href ?? href);

function collector(
  links: Link[],
  resolve: HrefResolver,
): (href: string, sign?: ActionSign) => void {
  const seen = new Set<string>();
  return (href, sign) => {
    const link = links.length <= MAX_LINKS ? resolve(href) : undefined;
    if (link === undefined || seen.has(link.url)) return;
    seen.add(link.url);
    links.push(withSign(link, sign));
  };
}

/**
 * Sniffing and decoding cost more than the scan, and seldom matter: markup is ASCII, and most
 * hrefs are. So the bytes are scanned as they are, and decoded only if that could change a link.
 */
function scanHtml(
  source: LinkSource,
  xml: boolean,
  assets: boolean,
): { found: HtmlReferences; encoding: string } {
  const { bytes } = source;
  const options = { xml, pagesOnly: !assets };
  // The second byte of a Shift_JIS, GBK or Big5 character can be a backslash, which CSS heeds.
  if (hasAsciiMarkup(source) && (!assets || isAscii(bytes))) {
    const found = htmlReferences(bytes.toString('latin1'), options);
    const needsDecoding =
      NON_ASCII.test(found.base?.href ?? '') ||
      found.references.some(({ href }) => NON_ASCII.test(href));
    if (!needsDecoding) return { found, encoding: 'UTF-8' };
  }
  const encoding = encodingOf(bytes, source);
  return { found: htmlReferences(decodeAs(bytes, encoding), options), encoding };
}

/** False for UTF-16, and for ISO-2022-JP, where `<` after an escape byte is half a character. */
const hasAsciiMarkup = (source: LinkSource): boolean =>
  !source.bytes.includes(ESCAPE) &&
  !encodingOf(source.bytes.subarray(0, UTF16_SIGN_BYTES), source).startsWith('UTF-16');
