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

/** The URL as it is requested and stored: no fragment, and no credentials, which are secrets. */
export function requestUrl(url: URL): string {
  const { href } = url;
  const hash = href.indexOf('#');
  const whole = hash < 0 ? href : href.slice(0, hash);
  if (url.username === '' && url.password === '') return whole;
  return `${url.protocol}//${whole.slice(whole.indexOf('@') + 1)}`;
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
export const targetOf = (url: string): string => url.slice(url.indexOf('/', 8));

/** A URL that a header or a program named, made ready for the frontier; if invalid, as written. */
export function absoluteUrl(text: string, base?: string): string {
  const url = parseUrl(text, base);
  return url && isWebUrl(url) ? requestUrl(url) : withoutCredentials(text);
}

/** Drops the query parameters whose whole name matches, and leaves the rest as it is written. */
export function stripParams(url: string, names: RegExp): string {
  const start = url.indexOf('?');
  if (start < 0) return url;
  const kept = url
    .slice(start + 1)
    .split('&')
    .filter((pair) => !names.test(unescape(pair.split('=', 1)[0] ?? '')));
  return url.slice(0, start) + (kept.length > 0 ? `?${kept.join('&')}` : '');
}
