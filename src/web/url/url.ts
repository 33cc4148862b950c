import { unescape } from 'node:querystring';

const UNRESERVED = /[\w.~-]/;

export function parseUrl(text: string, base?: string | URL): URL | undefined {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

export const isWebUrl = (url: URL): boolean =>
  url.protocol === 'http:' || url.protocol === 'https:';

/** Undefined for what is no valid http or https URL. */
export function parseWebUrl(text: string, base?: string): URL | undefined {
  const url = parseUrl(text, base);
  return url && isWebUrl(url) ? url : undefined;
}

/** The URL as it is requested and stored: no fragment, and no credentials, which are secrets. */
export function requestUrl(url: URL): string {
  const { href } = url;
  const hash = href.indexOf('#');
  const whole = hash < 0 ? href : href.slice(0, hash);
  if (url.username === '' && url.password === '') return whole;
  return `${url.protocol}//${whole.slice(whole.indexOf('@') + 1)}`;
}

/** `#/glazes` or `#!glazes`. A bare `#/` or `#!` is the page itself. */
const ROUTE = /^#(!\/?|\/)[^/]/;

/** Like `requestUrl`. With `routes`, for rendering, it keeps a fragment that names a page of an app. */
export const pageUrl = (url: URL, routes: boolean): string =>
  routes && ROUTE.test(url.hash) ? requestUrl(url) + url.hash : requestUrl(url);

/** The route that `pageUrl` has kept, with its `#`; empty if there is none. */
export const routeOf = (url: string): string => url.slice(withoutRoute(url).length);

export function withoutRoute(url: string): string {
  const hash = url.indexOf('#');
  return hash < 0 ? url : url.slice(0, hash);
}

/** Hides the credentials in text that looks like a URL but may not parse as one. */
export const withoutCredentials = (text: string): string =>
  text.replace(/^((?:[a-z][a-z\d+.-]*:)?\/\/)[^/?#]*@/i, '$1');

/** One spelling for percent-encodings that RFC 3986 calls equivalent: `%7e` is `~`, `%2f` is `%2F`. */
export function normalizeEscapes(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(/%[\da-f]{2}/gi, (escape) => {
    const character = String.fromCharCode(parseInt(escape.slice(1), 16));
    return UNRESERVED.test(character) ? character : escape.toUpperCase();
  });
}

/** The origin of a URL that `requestUrl` made. */
export const originOf = (url: string): string => url.slice(0, url.indexOf('/', 8));

/** The path and query of a URL that `requestUrl` made. */
export const targetOf = (url: string): string => withoutRoute(url).slice(url.indexOf('/', 8));

/** A URL or a target up to its `?`. Messages name a URL so, as a query may hold a token. */
export const withoutQuery = (url: string): string => url.split('?', 1)[0]!;

/** A URL's path, and its decoded parameters. Some servers part those with `;`. */
export function pathAndParams(url: string): [path: string, params: [string, string][]] {
  const [path = '', query = ''] = targetOf(url).split(/\?(.*)/s);
  return [path, [...new URLSearchParams(query.replaceAll(';', '&'))]];
}

/** A URL that a header or a program named, made ready for the frontier; if invalid, as written. */
export function absoluteUrl(text: string, base?: string, routes = false): string {
  const url = parseWebUrl(text, base);
  return url ? pageUrl(url, routes) : withoutCredentials(text);
}

/** Drops the query parameters whose whole name matches, and leaves the rest as it is written. */
export function stripParams(url: string, names: RegExp | undefined): string {
  if (!names) return url;
  const request = withoutRoute(url);
  const start = request.indexOf('?');
  if (start < 0) return url;
  const kept = request
    .slice(start + 1)
    .split('&')
    .filter((pair) => !names.test(unescape(pair.split('=', 1)[0] ?? '')));
  return url.slice(0, start) + (kept.length > 0 ? `?${kept.join('&')}` : '') + routeOf(url);
}
