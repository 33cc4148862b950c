import { distance } from 'fastest-levenshtein';

/** Real schemes that are spelled so much like http that they would pass for typos. */
const KNOWN_NEAR_HTTP = new Set([
  'http',
  'https',
  'ftp',
  'ftps',
  'sftp',
  'smtp',
  'nntp',
  'rtsp',
  'itms',
  'otp',
]);

/** Why a link with a scheme other than http is probably a mistake. `mailto:` and the like are none. */
export function schemeMistake(href: string): string | undefined {
  const scheme = /^\s*([a-z][a-z\d+.-]{0,9}):/i.exec(href)?.[1]?.toLowerCase();
  if (scheme === undefined || KNOWN_NEAR_HTTP.has(scheme)) return undefined;
  if (scheme === 'file' || /^\s*[a-z]:[\\/]/i.test(href))
    return "it names a file on the author's disk, which visitors cannot open";
  const isNear =
    ['http', 'https'].some((meant) => distance(scheme, meant) <= 2) && href.includes(':/');
  return isNear ? `"${scheme}:" looks like a slip for "https:"` : undefined;
}
