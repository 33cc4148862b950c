import { unescape } from 'node:querystring';
import { distance } from 'fastest-levenshtein';
import { codeOf } from '../errors.js';
import type { CrawlEvent } from '../frontier/events.js';
import { isSuccess, REFUSALS } from '../web/http/http.js';
import { parseUrl } from '../web/url/url.js';
import type { CheckedLink, Warning } from './result.js';

/** What a check keeps of a response until the crawl has ended. */
export interface Facts extends Pick<
  CheckedLink,
  'statusText' | 'contentType' | 'contentLength' | 'lastModified'
> {
  /** A challenge page for robots answered, whatever the status. */
  readonly challenged: boolean;
  /** The redirect names a fragment of its own, which replaces the link's. */
  readonly setsFragment: boolean;
  /** The anchors of a page that was read, as `packAnchors` gives them. */
  readonly anchors?: string;
  /** The tag count and title of a page that was read, by which a soft 404 is recognised. */
  readonly shape?: string;
}

export type Judgement = Pick<CheckedLink, 'verdict' | 'reason' | 'message'>;

export const NOT_REACHED: Judgement = {
  verdict: 'skipped',
  reason: 'limit',
  message: 'the check stopped before it came to this URL',
};

export const MISSING_ANCHOR: Judgement = {
  verdict: 'broken',
  reason: 'fragment',
  message: 'the page has no such anchor',
};

export const SCRIPT_ROUTE: Judgement = {
  verdict: 'skipped',
  reason: 'route',
  message: 'a route of a script',
};

const SKIPS: Readonly<Record<string, string>> = {
  external: 'on another host',
  excluded: 'excluded by a pattern',
  action: 'would change something on the site',
  barren: 'linked only from pages that bring nothing new',
  logout: 'would end the session',
  robots: 'forbidden by robots.txt',
  'private-address': 'on a private address',
};

/** What makes a link impossible to check, yet not surely broken. */
export function doubtAbout(
  url: string,
  end: CrawlEvent | undefined,
  isExternal: (url: string) => boolean,
): Warning | undefined {
  const slip = schemeMistake(url);
  if (slip) return { kind: 'scheme', message: slip };
  // This is OpenSSL's code for a server that does not send its intermediate certificate.
  const lacksIntermediate =
    end?.type === 'failed' &&
    end.error.kind === 'tls' &&
    codeOf((end.error.cause as Error | undefined)?.cause) === 'UNABLE_TO_VERIFY_LEAF_SIGNATURE';
  return lacksIntermediate && isExternal(end.url)
    ? {
        kind: 'certificate-chain',
        message:
          'the site leaves out its intermediate certificate, which most browsers fetch by themselves',
      }
    : undefined;
}

/** The verdict on the URL at the end of a link's redirects. */
export function judgeEnd(
  event: CrawlEvent<Facts>,
  isExternal: boolean,
  accepted: ReadonlySet<number>,
): Judgement {
  if (event.type === 'skipped') {
    // The check's pipeline filters out nothing but external URLs.
    const reason = event.reason === 'filtered' ? 'external' : event.reason;
    if (reason === 'invalid-url') {
      // A redirect may hand over to an app, as to mailto: or tel:.
      const isHandOver =
        event.redirects.length > 0 && /^(?!https?:)[a-z][a-z\d+.-]*:/i.test(event.url);
      return isHandOver
        ? { verdict: 'skipped', reason: 'scheme', message: 'redirects to a scheme other than http' }
        : { verdict: 'broken', reason, message: 'not a valid URL' };
    }
    const verdict = reason === 'robots' && isExternal ? 'blocked' : 'skipped';
    return { verdict, reason, message: SKIPS[reason] ?? reason };
  }
  if (event.type === 'failed') {
    const { kind: reason, message, outage } = event.error;
    if (reason === 'blocked') return { verdict: 'blocked', reason, message };
    if (outage) return { verdict: 'skipped', reason: 'outage', message };
    return {
      verdict: reason === 'overloaded' && isExternal ? 'blocked' : 'broken',
      reason,
      message,
    };
  }
  const { status, result } = event;
  if ((isSuccess(status) && !result?.challenged) || accepted.has(status))
    return { verdict: 'ok', reason: null, message: null };
  const verdict = isExternal && (REFUSALS.has(status) || result?.challenged) ? 'blocked' : 'broken';
  return { verdict, reason: 'status', message: `${status} ${result?.statusText ?? ''}`.trim() };
}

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

/** A page's anchors in one string, which takes a fraction of a Set's memory until it is needed. */
export const packAnchors = (anchors: readonly string[], isMarkdown: boolean): string =>
  JSON.stringify([anchors, isMarkdown]);

export const anchorsIn = (packed: string): string[] => (JSON.parse(packed) as [string[]])[0];

/** Judges fragments against a page's anchors, by the HTML standard's "indicated part" rules. */
export function fragmentJudge(packed: string): (fragment: string) => 'found' | 'missing' | 'route' {
  const [list, isMarkdown] = JSON.parse(packed) as [string[], boolean];
  // A forge ignores letter case, and also knows each anchor by the id that it really gives it.
  const fold = (name: string): string =>
    isMarkdown ? name.toLowerCase().replace(/^user-content-/, '') : name;
  const anchors = new Set([...list.map(fold), ...(isMarkdown ? ['readme'] : [])]);
  return (written) => {
    if (written === '' || anchors.has(written)) return 'found';
    // What follows `:~:` is a directive to the browser, such as text to scroll to.
    const fragment = parseUrl(`x:#${written}`)?.hash.slice(1).split(':~:', 1)[0] ?? '';
    const decoded = unescape(fragment);
    if (anchors.has(fragment) || anchors.has(fold(decoded)) || /^(top)?$/i.test(decoded))
      return 'found';
    return /^[/!]/.test(fragment) ? 'route' : 'missing';
  };
}
