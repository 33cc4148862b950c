import { has, Role } from '../../store/roles.js';
import { carriesToken, fillsCart, namesAction, namesDestruction } from '../../web/url/actions.js';
import { looksLikeLogout } from '../../web/url/login-urls.js';
import type { Candidate } from '../candidate.js';
import type { Link } from '../../web/url/link.js';
import type { HttpRequest } from '../../web/http/http.js';
import { isSafe } from '../../web/http/queued-request.js';

/** What decides whether a request could change something on a site. */
export interface Caution {
  /** URLs that are taken whatever is inferred about them. */
  readonly always: readonly RegExp[];
  /** Whether a request there would carry the user's credentials. Known once the seeds are in. */
  readonly isLoggedInAt: (url: string) => boolean;
  /** Whether the token that a URL carries is the login itself, and so guards no action. */
  readonly carriesLogin?: (url: string) => boolean;
  readonly followsLogout?: boolean;
}

type Harm = 'action' | 'logout';

export const isAlwaysTaken = (url: string, { always }: Caution): boolean =>
  always.some((pattern) => pattern.test(url));

/** With credentials, a link's label counts as much as a mark. */
export const asOffered = (link: Link, { isLoggedInAt }: Caution): Link =>
  link.isLabelledAsAction && isLoggedInAt(link.url) ? { ...link, action: true } : link;

/** A crawl only reads. This is why a URL could do more than that; undefined if it could not. */
export function harmOf(candidate: Candidate, caution: Caution): Harm | undefined {
  const { url, redirects, request } = candidate;
  // The user answers for what they name, but not for where it redirects.
  const isNamed = has(candidate, Role.seed | Role.followed) || request?.method !== undefined;
  if ((isNamed && (redirects?.[0] ?? url) === url) || isAlwaysTaken(url, caution)) return undefined;
  const isLoggedIn = caution.isLoggedInAt(url);
  if (isLoggedIn && looksLikeLogout(url)) return caution.followsLogout ? undefined : 'logout';
  const acts =
    has(candidate, Role.action) ||
    fillsCart(url) ||
    (isLoggedIn && (namesAction(url) || (carriesToken(url) && !caution.carriesLogin?.(url))));
  return acts ? 'action' : undefined;
}

/** The same for a request by a page's script. Those read with tokens too, and from paths such as `/mail/trash`. */
export function scriptWouldAct(
  { url, method }: Pick<HttpRequest, 'url' | 'method'>,
  caution: Caution,
): boolean {
  if (isAlwaysTaken(url, caution)) return false;
  if (fillsCart(url)) return true;
  if (!caution.isLoggedInAt(url)) return false;
  if (looksLikeLogout(url)) return !caution.followsLogout;
  return isSafe(method) && !carriesToken(url) ? namesDestruction(url) : namesAction(url);
}
