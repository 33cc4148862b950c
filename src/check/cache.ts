import { hash } from 'node:crypto';
import { isTransient } from '../frontier/rules/retry.js';
import { keyOf } from '../frontier/candidate.js';
import type { Attempt } from '../frontier/lease.js';
import { byText } from '../text/format/printable.js';
import { isSuccess } from '../web/http/http.js';
import { storedSeedUrl } from '../web/http/secret-keeper.js';
import { permanentHop, type CheckedLink, type Hop } from './result.js';

export const CACHE_VERSION = 1;

const DAY = 24 * 3_600_000;
const WAS_GOOD_FOR = 7 * DAY;
const MAY_FAIL_FOR = 3 * DAY;

/** The last good answer to a URL. The times are in milliseconds since 1970. */
export interface CacheEntry {
  readonly goodAt: number;
  readonly failingSince?: number;
  readonly status: number;
  readonly moved?: Omit<Hop, 'url'>;
}

/** Any part of a URL may be a secret, so only its hash is kept. */
const nameOf = (url: string): string => hash('sha256', keyOf({ url })).slice(0, 32);

const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** What other sites have answered in earlier checks. */
export class LinkCache {
  private readonly next: Map<string, CacheEntry>;

  constructor(
    private readonly earlier: ReadonlyMap<string, CacheEntry>,
    private readonly maxAge: number,
    private readonly accepted: readonly number[],
    private readonly now = Date.now(),
  ) {
    const isOfUse = (age: number): boolean => age >= 0 && age <= Math.max(maxAge, WAS_GOOD_FOR);
    this.next = new Map([...earlier].filter(([, { goodAt }]) => isOfUse(now - goodAt)));
  }

  /** The answer that makes a request for this URL needless, if there is one. */
  trusted(url: string): CacheEntry | undefined {
    const entry = this.earlier.get(nameOf(url));
    if (!entry || entry.failingSince !== undefined) return undefined;
    const age = this.now - entry.goodAt;
    const isGood = isSuccess(entry.status) || this.accepted.includes(entry.status);
    return isGood && age >= 0 && age < this.maxAge ? entry : undefined;
  }

  /**
   * Remembers how a link has ended, and excuses a failure that may yet pass.
   *
   * @param url Where the link leaves the checked site.
   * @param answeredAt When the answer came, if it is a trusted one.
   */
  review<Link extends Omit<CheckedLink, 'referrers'>>(
    link: Link,
    url: string,
    answeredAt = this.now,
  ): Link {
    const { verdict, reason, status, redirects } = link;
    const name = nameOf(url);
    if (verdict === 'ok' && status !== null) {
      const start = redirects.findIndex((hop) => hop.url === url);
      const moved = start < 0 ? undefined : permanentHop(redirects.slice(start));
      this.next.set(name, {
        goodAt: answeredAt,
        status,
        moved: moved && { status: moved.status, location: storedSeedUrl(moved.location) },
      });
    }
    if (verdict !== 'broken') return link;

    const entry = this.next.get(name);
    const outcome = status === null ? { error: { kind: reason } } : { answer: { status } };
    if (!entry || !isTransient(outcome as Attempt)) {
      this.next.delete(name);
      return link;
    }
    const { goodAt, failingSince = this.now } = entry;
    this.next.set(name, { ...entry, failingSince });
    if (this.now - goodAt > WAS_GOOD_FOR || this.now - failingSince >= MAY_FAIL_FOR) return link;
    const end = Math.min(failingSince + MAY_FAIL_FOR, goodAt + WAS_GOOD_FOR);
    const message = `it was good on ${dayOf(goodAt)}, and counts as broken from ${dayOf(end)}`;
    const warnings = [{ kind: 'failing', message }];
    return { ...link, verdict: 'skipped', reason: 'failing', warnings };
  }

  /** As JSON, with one link a line. */
  toString(): string {
    const lines = [...this.next]
      .sort(([a], [b]) => byText(a, b))
      .map(([name, entry]) => `\n"${name}":${JSON.stringify(entry)}`);
    return `{"version":${CACHE_VERSION},"links":{${lines.join()}\n}}\n`;
  }
}
