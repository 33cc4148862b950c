// Gives whatwg.js its multi-byte encoders.
import '@exodus/bytes/encoding.js';
import type { Link } from './link.js';
import { isWebUrl, pageUrl, parseUrl, requestUrl, withoutCredentials } from './url.js';
import { whatwgEncoding } from '../../on-demand.cjs';
import { NON_ASCII } from '../../text/html/characters.js';

/** What the hrefs of one document are resolved against. */
export interface Base {
  readonly url: URL;
  /** The document's encoding, as `encodingOf` names it. */
  readonly encoding: string;
}

const MAX_INVALID_LENGTH = 500;
/** Every relative link repeats the base, so a huge one would take quadratic time and memory. */
const MAX_BASE_LENGTH = 2048;
/** The cache starts afresh at about this size. */
const CACHE_BYTES = 4_000_000;
const ENTRY_BYTES = 120;
const TABLE_BYTES = 300;

const OTHER_SCHEME = /^(?!https?:)[a-z][a-z\d+.-]*:/i;
const QUERIES_IN_UTF8 = new Set(['UTF-8', 'UTF-16LE', 'UTF-16BE', 'replacement']);

/** The base of the document at `url`, whose first `<base>` has `baseHref`. */
export function baseOf(url: string, baseHref: string | undefined, encoding: string): Base {
  const own = { url: new URL(url), encoding };
  const named = baseHref === undefined ? undefined : resolveHref(baseHref, own);
  const ignored =
    named === undefined ||
    named.href.length > MAX_BASE_LENGTH ||
    /^(data|javascript):/.test(named.protocol);
  return ignored ? own : { url: named, encoding };
}

/** The URL that a browser makes of an href, with its fragment and any scheme; undefined if invalid. */
export function resolveHref(href: string, base: Base): URL | undefined {
  const url = parseUrl(href, base.url.href);
  if (url && !QUERIES_IN_UTF8.has(base.encoding) && NON_ASCII.test(href) && isWebUrl(url)) {
    const query = /^[^?#]*\?([^#]*)/.exec(cleaned(href))?.[1];
    if (query) url.search = `?${encodeQuery(query, base.encoding)}`;
  }
  return url;
}

/** The link to what `resolveHref` made of an href; undefined for a scheme other than http(s). */
function linkTo(
  url: URL | undefined,
  href: string,
  embedded: boolean,
  routes = false,
): Link | undefined {
  if (url ? !isWebUrl(url) : OTHER_SCHEME.test(cleaned(href))) return undefined;
  const text = url
    ? pageUrl(url, routes)
    : detached(withoutCredentials(cleaned(href)).slice(0, MAX_INVALID_LENGTH));
  return embedded ? { url: text, embedded } : { url: text };
}

export type HrefResolver = (href: string) => Link | undefined;

/**
 * Turns hrefs into links and remembers them, for the pages of a site repeat each other's hrefs.
 * Make one for a crawl, and ask it for a resolver for each page.
 */
export function linkCache({ files = false, routes = false } = {}): (
  base: Base,
  embedded: boolean,
  /** The page was rendered, so its routes count whatever the crawl's setting. */
  isRendered?: boolean,
) => HrefResolver {
  type Table = Map<string, Link>;
  const tables = new Map<string, Table>();
  let size = 0;

  function tableFor(scope: string): Table {
    let table = tables.get(scope);
    if (table === undefined) {
      tables.set(scope, (table = new Map()));
      size += TABLE_BYTES + scope.length;
    }
    return table;
  }

  return (base, embedded, isRendered) => {
    if (!isWebUrl(base.url)) {
      return (href) => {
        const url = resolveHref(href, base);
        return files && url?.protocol === 'file:'
          ? { url: requestUrl(url) }
          : linkTo(url, href, embedded);
      };
    }
    if (size > CACHE_BYTES) {
      tables.clear();
      size = 0;
    }
    const { origin, pathname } = base.url;
    const scope = `${embedded} ${base.encoding} ${origin}`;
    const ofOrigin = tableFor(scope);
    const ofDirectory = tableFor(scope + pathname.slice(0, pathname.lastIndexOf('/') + 1));
    const ofPage: Table = new Map();

    return (href) => {
      if ((routes || isRendered) && !embedded && /#[/!]/.test(href))
        return linkTo(resolveHref(href, base), href, false, true);
      const key = withoutFragment(href);
      const reach = reachOf(key);
      const table = reach === 'directory' ? ofDirectory : reach === 'origin' ? ofOrigin : ofPage;
      const known = table.get(key);
      if (known) return known;

      const url = resolveHref(href, base);
      const link = linkTo(url, href, embedded);
      if (url && link && size <= CACHE_BYTES) {
        table.set(detached(key), link);
        if (table !== ofPage) size += ENTRY_BYTES + key.length + link.url.length;
      }
      return link;
    };
  };
}

/** The pages on which an href is sure to mean the same. */
function reachOf(href: string): 'origin' | 'directory' | 'page' {
  const first = href.charAt(0);
  if (first === '/') return 'origin';
  if (first <= ' ' || first === '?') return 'page';
  if (!href.includes(':')) return 'directory';
  // Without its slashes, `http:?x` is relative to the page.
  return href.startsWith('https://') || href.startsWith('http://') ? 'origin' : 'page';
}

function withoutFragment(href: string): string {
  const hash = href.indexOf('#');
  if (hash <= 0) return hash < 0 ? href : '';
  // A space before the `#` is part of the URL, but would be trimmed at the end of one.
  return href.slice(0, href.charAt(hash - 1) <= ' ' ? hash + 1 : hash);
}

/** An href without the spaces and control characters that the URL parser passes over. */
function cleaned(href: string): string {
  let start = 0;
  let end = href.length;
  while (start < end && href.charAt(start) <= ' ') start++;
  while (start < end && href.charAt(end - 1) <= ' ') end--;
  return href.slice(start, end).replace(/[\t\n\r]/g, '');
}

function encodeQuery(query: string, encoding: string): string {
  const { percentEncodeAfterEncoding } = whatwgEncoding();
  return percentEncodeAfterEncoding(encoding, query, ` "#'<>`);
}

/** A copy. In V8 a substring points into its parent, and would keep a whole page in memory. */
export const detached = (text: string): string => ` ${text}`.slice(1);
