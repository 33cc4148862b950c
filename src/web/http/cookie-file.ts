import { isIPv6 } from 'node:net';
import { UsageError } from '../../errors.js';
import { parseUrl } from '../url/url.js';

/** One line of a Netscape cookie file, under the names that tough-cookie uses. */
export interface SavedCookie {
  readonly domain: string;
  readonly hostOnly: boolean;
  readonly path: string;
  readonly secure: boolean;
  readonly expires: Date | 'Infinity';
  readonly key: string;
  readonly value: string;
}

const SPACED = /^(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)(?:\s+(.*))?$/s;
const FLAG = /^(?:true|false)$/i;
const LAST_DATE = 8.64e15;

/** Reads the cookies.txt of curl, wget and browser extensions. Errors never quote the file. */
export function parseCookieFile(text: string): SavedCookie[] {
  const cookies = text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trim().replace(/^#HttpOnly_/i, '');
    if (line === '' || line.startsWith('#')) return [];
    const cookie = cookieOrFault(line);
    if (typeof cookie === 'string') {
      throw new UsageError(`Cookie file, line ${index + 1}: ${cookie}`);
    }
    return [cookie];
  });
  // After a failed export, the crawl would save login pages without a word.
  if (cookies.length === 0) throw new UsageError('The cookie file holds no cookie');
  return cookies;
}

function cookieOrFault(line: string): SavedCookie | string {
  if (/^(?:\{|\[\s*(?:[{\]]|$))/.test(line)) {
    return 'this is JSON. Export the cookies in Netscape format (cookies.txt)';
  }
  const [site = '', subdomains = '', path = '', secure = '', expiry = '', key, value = '', extra] =
    fieldsOf(line);
  if (key === undefined || extra !== undefined) {
    return 'expected the 7 fields of the Netscape format: domain, subdomains, path, secure, expiry, name, value';
  }
  const domain = domainOf(site);
  if (!domain) return 'the first field is not a domain';
  if (!FLAG.test(subdomains)) return 'the second field (subdomains) must be TRUE or FALSE';
  if (!path.startsWith('/')) return 'the third field (path) must start with /';
  if (!FLAG.test(secure)) return 'the fourth field (secure) must be TRUE or FALSE';
  const seconds = Number(expiry);
  if (Number.isNaN(seconds)) return 'the fifth field (expiry) must be seconds since 1970, or 0';
  if (/[\p{Cc};]/u.test(key + value)) return 'the cookie holds a semicolon or a control character';
  if ((key + value).includes('\ufffd')) return 'the cookie holds bytes that are not UTF-8';
  return {
    domain,
    hostOnly: subdomains.toLowerCase() === 'false',
    path,
    secure: secure.toLowerCase() === 'true',
    expires: seconds > 0 ? new Date(Math.min(seconds * 1000, LAST_DATE)) : 'Infinity',
    key: asHeaderText(key),
    value: asHeaderText(value),
  };
}

/** Tabs come first, as only they can show an empty field or a space within one. */
function fieldsOf(line: string): string[] {
  const fields = line.split('\t').map((field) => field.trim());
  const isTabbed = [6, 7].includes(fields.length) && FLAG.test(fields[3] ?? '');
  return isTabbed ? fields : (SPACED.exec(line)?.slice(1) ?? []);
}

/** Drops the leading dot, and the port that wget writes. */
function domainOf(site: string): string | undefined {
  const host = isIPv6(site) ? `[${site}]` : site.replace(/^\./, '');
  if (/[/?#@]/.test(host)) return undefined;
  return parseUrl(`http://${host}`)?.hostname.replace(/^\[|\]$/g, '');
}

/** Node writes each character of a header as one byte. */
const asHeaderText = (text: string): string => Buffer.from(text).toString('latin1');
