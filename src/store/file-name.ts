import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import { mimeTypes } from '../on-demand.cjs';
import { originOf, routeOf, targetOf } from '../web/url/url.js';

// Why two URLs never share a name. A name is of one of three sorts:
//   a.html       as in the URL: lower-case ASCII without `~`, which no disk folds or normalises;
//   blog~.html   the same, with an extension added after `~`;
//   A~HASH.html  anything else: the hash tells it apart, and the rest is only for the reader.
// A file of the first sort ends in a known extension and such a folder never does. A file of the
// other sorts has a dot after its `~`, and a folder has none.

const PLAIN = /^[a-z\d_][a-z\d_.-]{0,199}$/;
/** Windows reserves these names, with any extension. */
export const DEVICE = /^(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?:\.|$)/i;
/** Extensions that make a desktop run a file or a browser render it. Only a media type gives them. */
const ACTIVE =
  /^(?:[smx]?html?|xht|mht|hta|svgz?|exe|com|scr|pif|cpl|bat|cmd|ms[cip]|ps1|vb[es]|jse|ws[fh]|reg|lnk|url|scf|desktop|command)$/;

const MAX_READABLE_BYTES = 100;
const MAX_FOLDERS_BYTES = 470;

/**
 * Where the body of a URL that `requestUrl` made is saved: a relative path with `/`, legal on
 * Linux, macOS and Windows.
 */
export function fileNameOf(url: string, mediaType: string, variant?: string): string {
  const target = targetOf(url) + routeOf(url);
  const mark = target.search(/[?#]/);
  const query = mark < 0 ? '' : target.slice(mark);
  const segments = target.slice(1, target.length - query.length).split('/');
  const last = segments.pop() ?? '';

  let folders = hostFolder(originOf(url));
  let complete = true;
  for (const segment of segments) {
    const deeper = `${folders}/${pathFolder(segment)}`;
    complete = Buffer.byteLength(deeper) <= MAX_FOLDERS_BYTES;
    if (!complete) break;
    folders = deeper;
  }

  const own = extensionIn(last).toLowerCase();
  const extension = extensionFor(mediaType, own);
  if (complete && query === '' && !variant) {
    if (last === '' && extension === 'html') return `${folders}/index.html`;
    if (isPlain(last) && last !== 'index.html') {
      if (own !== extension) return `${folders}/${last}~.${extension}`;
      if (own in mimeTypes().types) return `${folders}/${last}`;
    }
  }
  const stem = own === extension ? last.slice(0, -own.length - 1) : last;
  return `${folders}/${hashed((stem || 'index') + query, variant ? `${variant} ${url}` : url)}.${extension}`;
}

/** `a.test` for https, `a.test+80` and `a.test+8080` for http, `a.test+s8443` for https on a port. */
function hostFolder(origin: string): string {
  const secure = origin.startsWith('https:');
  const authority = origin.slice(origin.indexOf('//') + 2);
  const port = /:(\d+)$/.exec(authority)?.[1];
  const host = port ? authority.slice(0, -port.length - 1) : authority;
  if (!isPlain(host)) return hashed(authority, origin);
  if (!secure) return `${host}+${port ?? 80}`;
  return port ? `${host}+s${port}` : host;
}

const pathFolder = (segment: string): string =>
  isPlain(segment) && !(extensionIn(segment) in mimeTypes().types)
    ? segment
    : hashed(segment, segment);

/** A folder for a label that a user chose. Unlike a URL's segment, it keeps its capitals. */
export function labelFolder(label: string, others: readonly string[]): string {
  const fold = (name: string): string => name.normalize('NFKC').toLowerCase();
  const isUnique = others.every((other) => other === label || fold(other) !== fold(label));
  const isLegal =
    /^[\p{L}\p{N}_]([\p{L}\p{N}_ .+&-]{0,60}[\p{L}\p{N}_+])?$/u.test(label) && !DEVICE.test(label);
  return isUnique && isLegal ? label : hashed(label, label);
}

const isPlain = (name: string): boolean =>
  PLAIN.test(name) && !name.endsWith('.') && !DEVICE.test(name);

function extensionIn(name: string): string {
  const dot = name.lastIndexOf('.');
  return dot < 0 ? '' : name.slice(dot + 1);
}

function extensionFor(mediaType: string, own: string): string {
  const known =
    mediaType === 'application/octet-stream' ? undefined : mimeTypes().extensions[mediaType];
  const usual = known?.[0];
  if (!known || !usual) return /^[a-z\d]{1,10}$/.test(own) && !ACTIVE.test(own) ? own : 'bin';
  // The second test is for a type with two names, of which one lists more extensions.
  return known.includes(own) || mimeTypes().types[own] === mimeTypes().types[usual] ? own : usual;
}

function hashed(label: string, identity: string): string {
  const digest = hash('sha256', identity, 'buffer').readBigUInt64BE();
  return `${readable(label)}~${digest.toString(36).padStart(13, '0')}`;
}

function readable(label: string): string {
  const letters = unescape(label.slice(0, 3 * MAX_READABLE_BYTES))
    .replace(/[^\p{L}\p{M}\p{N}_.=+-]+/gu, '_')
    .replace(/^[.-]+/, '_');
  // A letter that the cut splits becomes U+FFFD.
  const short = Buffer.from(letters).toString('utf8', 0, MAX_READABLE_BYTES).replace('\ufffd', '');
  return DEVICE.test(short) ? `_${short}` : short;
}
