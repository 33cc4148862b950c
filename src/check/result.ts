/** `blocked`: another site refuses robots or wants a login, so the link may well be fine. */
export type Verdict = 'ok' | 'broken' | 'blocked' | 'skipped';

export interface Referrer {
  readonly url: string;
  /** In the page's source, from 1. */
  readonly line: number;
  /** The link's text, or an image's `alt`. */
  readonly text: string;
}

export interface Hop {
  readonly url: string;
  readonly status: number;
  readonly location: string;
}

export interface Warning {
  readonly kind: 'permanent-redirect' | 'soft-404' | 'scheme' | 'certificate-chain' | 'failing';
  readonly message: string;
}

/** One URL, or one missing fragment. The status and headers are those at the end of its redirects. */
export interface CheckedLink {
  readonly url: string;
  readonly verdict: Verdict;
  /**
   * Why it is not `ok`: `status`, `fragment`, a failure's kind, or a reason to skip. Among those are
   * `external`, `limit` (the check stopped first), `outage` (its host went away), `failing` (it was good lately) and `route` (a fragment that is a script's).
   */
  readonly reason: string | null;
  /** The same in words, such as `404 Not Found`. */
  readonly message: string | null;
  readonly status: number | null;
  readonly statusText: string | null;
  readonly contentType: string | null;
  readonly contentLength: number | null;
  /** As the server wrote it. */
  readonly lastModified: string | null;
  readonly redirects: readonly Hop[];
  readonly warnings: readonly Warning[];
  /** For a missing page, file or anchor: the nearest that exists, if one is near. */
  readonly suggestion?: string;
  /** Set if the answer is that of an earlier check. */
  readonly cached?: true;
  /** Every place that names it, if it is broken, blocked or has a warning; otherwise the first. */
  readonly referrers: readonly Referrer[];
}

export const isProblem = ({
  verdict,
  warnings,
}: Pick<CheckedLink, 'verdict' | 'warnings'>): boolean =>
  verdict === 'broken' || verdict === 'blocked' || warnings.length > 0;

/** The last of the permanent redirects at the start. A link must not be changed to pass a temporary one. */
export function permanentHop(
  hops: readonly Hop[],
  accepted?: ReadonlySet<number>,
): Hop | undefined {
  const temporary = hops.findIndex(
    ({ status }) => (status !== 301 && status !== 308) || accepted?.has(status),
  );
  return hops.slice(0, temporary < 0 ? undefined : temporary).at(-1);
}
