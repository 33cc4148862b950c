import type * as Tough from 'tough-cookie';
import { siteOf } from '../url/scope.js';
import { parseCookieFile, type SavedCookie } from './cookie-file.js';
import { toughCookie } from '../../on-demand.cjs';

export interface Cookies {
  /**
   * The Cookie header for a request, if it needs one.
   * @param given The user's own header. Its cookies hold until the server replaces or deletes them.
   */
  header(url: string, given?: string): string | undefined;
  /** Takes a response's Set-Cookie values, and ignores the bad ones. */
  store(url: string, setCookies: readonly string[]): void;
}

/** Past these, the cookie unused for longest goes. Cookies from the user's file never do. */
const MAX_PER_DOMAIN = 180;
const MAX_IN_ALL = 3000;
/** For a name and its value, as in browsers; the attributes may take as much again. */
const MAX_COOKIE_BYTES = 4096;
/** Browsers keep no cookie longer than 400 days. */
const MAX_AGE_SECONDS = 400 * 86_400;

/** A cookie jar, filled from the text of a Netscape cookie file if one is given. */
export function cookieJar(netscapeFile?: string): Cookies {
  let jar = netscapeFile === undefined ? undefined : openJar(parseCookieFile(netscapeFile));
  return {
    header(url, given) {
      if (given) jar ??= openJar([]);
      return jar?.header(withoutRootDot(url), given);
    },
    store(url, setCookies) {
      if (setCookies.length > 0) (jar ??= openJar([])).store(withoutRootDot(url), setCookies);
    },
  };
}

/** tough-cookie stores cookies for a host such as `a.test.`, but never finds them again. */
const withoutRootDot = (url: string): string => url.replace(/^(https?:\/\/[^/]+)\.(?=[:/])/, '$1');

/** tough-cookie unescapes the path of a request, but not that of a cookie. */
function unescapePath(cookie: Tough.Cookie): Tough.Cookie {
  try {
    cookie.path &&= decodeURI(cookie.path);
  } catch {
    // Such a path of a request is left as it is, too.
  }
  return cookie;
}

const nameOf = (pair: string): string => pair.split('=', 1).join('').trim();

const idOf = ({ domain, path, key }: Tough.Cookie): string => `${domain};${path};${key}`;

function openJar(saved: readonly SavedCookie[]): Cookies {
  const { Cookie, CookieJar, MemoryCookieStore } = toughCookie();
  const store = new MemoryCookieStore();
  const jar = new CookieJar(store);
  const touch = evictor(store);
  const fromFile = new Set<string>();
  /** The names in the user's header, and those of them that a site has deleted, as `site name`. */
  const givenNames = new Set<string>();
  const deleted = new Set<string>();
  for (const fields of saved) {
    const cookie = unescapePath(new Cookie(fields));
    fromFile.add(idOf(cookie));
    store.putCookie(cookie, () => {});
  }

  function used(cookie: Tough.Cookie): void {
    if (!fromFile.has(idOf(cookie))) touch(cookie);
  }

  return {
    header(url, given) {
      const cookies = jar.getCookiesSync(url, { sort: true });
      // Newest first, so that a flood of later cookies pushes out its own kind, not the login.
      cookies.toReversed().forEach(used);
      const standing = (given?.split(';') ?? []).filter((pair) => {
        const name = nameOf(pair);
        givenNames.add(name);
        return (
          name && !deleted.has(`${siteOf(url)} ${name}`) && !cookies.some(({ key }) => key === name)
        );
      });
      const pairs = [
        ...standing.map((pair) => pair.trim()),
        ...cookies.map((cookie) => cookie.cookieString()),
      ];
      return pairs.join('; ') || undefined;
    },
    store(url, setCookies) {
      for (const text of setCookies) {
        if (text.length > 2 * MAX_COOKIE_BYTES || /[^\t -~\x80-\xff]/.test(text)) continue;
        const cookie = Cookie.parse(text);
        if (!cookie || cookie.key.length + cookie.value.length > MAX_COOKIE_BYTES) continue;
        if (typeof cookie.maxAge === 'number') {
          // tough-cookie counts Max-Age from the last use, so a cookie in use would never expire.
          const seconds = Math.min(Math.max(cookie.maxAge, 0), MAX_AGE_SECONDS);
          cookie.expires = new Date(Date.now() + seconds * 1000);
          cookie.maxAge = null;
        }
        if (!jar.setCookieSync(unescapePath(cookie), url, { ignoreError: true })) continue;
        used(cookie);
        if (givenNames.has(cookie.key) && cookie.TTL() <= 0)
          deleted.add(`${siteOf(url)} ${cookie.key}`);
      }
    },
  };
}

/** Returns a function that marks a cookie as just used, and keeps the store within its limits. */
function evictor({ idx }: Tough.MemoryCookieStore): (cookie: Tough.Cookie) => void {
  // A Map keeps the order of insertion, so its first cookie is the one unused for longest.
  const all = new Map<string, Tough.Cookie>();
  const byDomain = new Map<string, Map<string, Tough.Cookie>>();

  function evictFirst(cookies: Map<string, Tough.Cookie>): void {
    const [cookie] = cookies.values();
    if (!cookie) return;
    const domain = cookie.domain ?? '';
    const path = cookie.path ?? '';
    all.delete(idOf(cookie));
    byDomain.get(domain)?.delete(idOf(cookie));
    if (byDomain.get(domain)?.size === 0) byDomain.delete(domain);
    // The store's own removal would leave an empty object behind for each path and domain.
    const paths = idx[domain] ?? {};
    const keys = paths[path] ?? {};
    delete keys[cookie.key];
    if (Object.keys(keys).length === 0) delete paths[path];
    if (Object.keys(paths).length === 0) delete idx[domain];
  }

  return (cookie) => {
    const id = idOf(cookie);
    const domain = cookie.domain ?? '';
    const siblings = byDomain.get(domain) ?? new Map<string, Tough.Cookie>();
    byDomain.set(domain, siblings);
    for (const cookies of [siblings, all]) {
      cookies.delete(id);
      cookies.set(id, cookie);
    }
    if (siblings.size > MAX_PER_DOMAIN) evictFirst(siblings);
    if (all.size > MAX_IN_ALL) evictFirst(all);
  };
}
