import { isIP } from 'node:net';
import { UsageError } from '../../errors.js';
import { parseUrl } from '../../web/url/url.js';

const WEB_SCHEME = /^https?:/i;
const OTHER_SCHEME =
  /^(?:[a-z][a-z\d+.-]*(?=:\/\/)|(?:mailto|javascript|data|file|tel|about)(?=:))/i;
const HOST = /^(?:[\w-]+(?:\.[\w-]+)*\.?|\[.*\])$/;
const LOCAL_HOST = /(?:^|\.)(?:localhost|local|internal|lan|home\.arpa)\.?$/;
/** Endings of file names that are no top-level domain. */
const FILE_NAME = /\.(?:txt|[ct]sv|xlsx?|jsonl?|xml|html?|php|pdf|gz)$/;

/** A URL as a person types it, made absolute. Credentials are kept. */
export function parseSeed(text: string): string {
  const seed = seedOrFault(text);
  if (typeof seed === 'string') throw new UsageError(describeFault(text, seed));
  return seed.href;
}

/** The URL, or the reason why the text is none. */
export function seedOrFault(typed: string): URL | string {
  const text = typed.trim();
  if (text === '') return 'it is empty';
  if (text.includes('\ufffd')) return 'it has bytes that are not UTF-8';
  if (/\p{Cc}/u.test(text)) return 'it has a tab or another control character';
  if (WEB_SCHEME.test(text)) return absolute(text);
  if (OTHER_SCHEME.test(text)) return 'only http and https can be crawled';
  return withScheme(text.replace(/^\/\//, ''));
}

/** Shows nothing that could be a password, even one with `/` or `#` in it, or one cut short. */
export function describeFault(text: string, fault: string): string {
  const shown = text
    .trim()
    .replace(/^([a-z]+:\/\/)?.*@/is, '$1…@')
    .replace(/:(?!\/\/|\d+(?:\/|$))\S+/, ':…')
    .replace(/\p{Cc}/gu, ' ');
  return `"${shown.length > 100 ? `${shown.slice(0, 100)}…` : shown}" is not a URL: ${fault}`;
}

function absolute(text: string): URL | string {
  const url = parseUrl(text);
  if (!url || !HOST.test(url.hostname)) return 'its host name or port is not valid';
  if (/^https?$/.test(url.hostname)) return 'its http:// or https:// is mistyped';
  return url;
}

function withScheme(text: string): URL | string {
  if (/^(?:[./\\~]|[a-z]:\\)/i.test(text)) return 'it is a path, with no host name';
  const authority = text.split(/[/?#]/, 1)[0] ?? '';
  if (authority.includes('@') && !/^[^@]*:.*@/.test(authority)) return 'it is an e-mail address';
  const url = absolute(isIP(text) === 6 ? `http://[${text}]` : `http://${text}`);
  if (typeof url === 'string') return url;

  const { hostname } = url;
  const port = isIP(text) ? undefined : /:(\d+)$/.exec(authority)?.[1];
  const isAddress = hostname.startsWith('[') || isIP(hostname) !== 0;
  // To the URL parser, `42` and `1.5` are addresses.
  if (isIP(hostname) && !authority.includes(hostname)) return 'it is a number';
  if (FILE_NAME.test(hostname)) return 'it is a file name';
  const isLocal = isAddress || LOCAL_HOST.test(hostname);
  if (!isLocal && !port && !/\../.test(hostname)) {
    return 'a host name without a dot needs http:// or https:// before it';
  }
  const secure = port ? port.endsWith('443') : !isLocal;
  if (secure) url.protocol = 'https:';
  return url;
}
