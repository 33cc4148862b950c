import { Role } from '../store/roles.js';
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
  readonly redirects?: readonly string[];
  /** When a sitemap says that it last changed. */
  readonly modifiedAt?: number;
  /** Its `intakeKey`, where that is worth keeping. */
  readonly intakeKey?: string;
  /** Makes its directory a root of the scope: `given` for a seed, `derived` for what one led to. */
  readonly root?: 'given' | 'derived';
}

export const keyOf = (link: Link): string => link.key ?? normalizeEscapes(link.url);

/** A site's pages share most of their links, and a scan hands back the same object for each. */
const lastOffered = new WeakMap<Link, Candidate>();

/** What a page embeds belongs to it, so it is no deeper and is fetched at the depth limit too. */
export function linkCandidate(link: Link, pageDepth: number, nofollow = false): Candidate {
  const { url, data, embedded } = link;
  const roles = embedded ? Role.embedded : nofollow ? 0 : Role.linked;
  const depth = embedded ? pageDepth : pageDepth + 1;
  const last = lastOffered.get(link);
  if (last?.depth === depth && last.roles === roles) return last;
  const candidate = { url, key: last?.key ?? keyOf(link), depth, roles, data, intakeKey: '' };
  candidate.intakeKey = intakeKey(candidate);
  lastOffered.set(link, candidate);
  return candidate;
}

/** The key for `distinct`. A known URL passes again with another depth or role: it may matter. */
export const intakeKey = ({ intakeKey: known, depth, roles, root, key }: Candidate): string =>
  known || `${depth} ${roles}${root ? '!' : ' '}${key}`;

/** What a second sighting adds to a known URL; undefined if nothing. */
export function improvement(
  known: Candidate,
  seen: Candidate,
): Pick<Candidate, 'depth' | 'roles'> | undefined {
  // A nofollow link is no path.
  if (seen.roles === 0) return undefined;
  const depth = known.roles === 0 ? seen.depth : Math.min(known.depth, seen.depth);
  const roles = known.roles | seen.roles;
  return depth === known.depth && roles === known.roles ? undefined : { depth, roles };
}
