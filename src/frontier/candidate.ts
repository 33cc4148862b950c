import { Role } from '../store/roles.js';
import { queuedRequestOf, variantOf, type QueuedRequest } from '../web/http/queued-request.js';
import type { Link } from '../web/url/link.js';
import { normalizeEscapes } from '../web/url/url.js';

/** A URL that is offered to the frontier. */
export interface Candidate {
  readonly url: string;
  readonly key: string;
  /** Links from a seed. For a sitemap, the indexes above it. */
  readonly depth: number;
  readonly roles: number;
  readonly data?: unknown;
  /** Undefined is 0 for a new URL, and leaves that of a known one as it is. */
  readonly priority?: number;
  readonly request?: QueuedRequest;
  readonly redirects?: readonly string[];
  /** The page on which it was first found. */
  readonly referrer?: string;
  /** When a sitemap says that it last changed. */
  readonly modifiedAt?: number;
  /** The result of `intakeKey()`, kept for a link that many pages repeat. */
  readonly intakeKey?: string;
  /** Makes its directory a root of the scope: `given` for a seed, `derived` for what one led to. */
  readonly root?: 'given' | 'derived';
}

export function keyOf(link: Link, request?: QueuedRequest): string {
  const variant = request && variantOf(request);
  return (
    link.key ?? (variant ? `${variant} ${normalizeEscapes(link.url)}` : normalizeEscapes(link.url))
  );
}

const REDIRECTED = ' ⇒ ';

/** The key that a URL was queued under, or that the first of its redirects was. */
export const firstKeyOf = ({ key, redirects }: Pick<Candidate, 'key' | 'redirects'>): string =>
  redirects ? key.split(REDIRECTED, 1)[0]! : key;

/**
 * The key of a redirect's target. A task with a key of its own stays apart from all others that
 * are sent to the same place, or its record would be lost.
 */
export function targetKey(
  source: Pick<Candidate, 'url' | 'key' | 'redirects'>,
  url: string,
): string {
  const isPlain = source.key === keyOf({ url: source.url });
  return isPlain ? keyOf({ url }) : firstKeyOf(source) + REDIRECTED + keyOf({ url });
}

/** A site's pages share most of their links, and a scan hands back the same object for each. */
const lastOffered = new WeakMap<Link, Candidate>();

/** What a page embeds belongs to it, so it is no deeper and is fetched at the depth limit too. */
export function linkCandidate(link: Link, pageDepth: number, nofollow = false): Candidate {
  const { url, data, embedded, priority } = link;
  const roles = rolesOf(link, nofollow);
  const depth = embedded ? pageDepth : pageDepth + 1;
  const last = lastOffered.get(link);
  if (last?.depth === depth && last.roles === roles) return last;
  const request = last ? last.request : queuedRequestOf(link);
  const key = last?.key ?? keyOf(link, request);
  const candidate = { url, key, depth, roles, data, priority, request, intakeKey: '' };
  candidate.intakeKey = intakeKey(candidate);
  lastOffered.set(link, candidate);
  return candidate;
}

function rolesOf({ embedded, action, isFollowed, isChosen }: Link, nofollow: boolean): number {
  if (embedded) return Role.embedded;
  if (action) return Role.action;
  return nofollow
    ? 0
    : Role.linked | (isFollowed ? Role.followed : 0) | (isChosen ? Role.chosen : 0);
}

/** The key for `distinct`. A known URL passes again with another depth, role or priority: it may matter. */
export const intakeKey = ({
  intakeKey: known,
  depth,
  roles,
  priority,
  root,
  key,
}: Candidate): string => known || `${depth} ${roles} ${priority ?? ''}${root ? '!' : ' '}${key}`;

/** What a second sighting adds to a known URL; undefined if nothing. */
export function improvement(
  known: Candidate,
  seen: Candidate,
  isSettled: boolean,
): Pick<Candidate, 'depth' | 'roles' | 'priority'> | undefined {
  // A nofollow link is no path.
  if (seen.roles === 0) return undefined;
  const depth = known.roles === 0 ? seen.depth : Math.min(known.depth, seen.depth);
  const both = known.roles | seen.roles;
  const roles = both & ~Role.action || both;
  const rises = !isSettled && seen.priority !== undefined && seen.priority > (known.priority ?? 0);
  if (depth === known.depth && roles === known.roles && !rises) return undefined;
  return { depth, roles, priority: rises ? seen.priority : known.priority };
}
