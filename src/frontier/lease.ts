import type { Harvest } from '../store/records.js';
import type { Answer } from '../web/http/answer.js';
import { isSuccess, onlyIf, type HttpRequest, type HttpStep } from '../web/http/http.js';
import { headersOf } from '../web/http/queued-request.js';
import { MAX_ROBOTS_BYTES, type Robots } from '../web/robots/robots.js';
import { originOf } from '../web/url/url.js';
import type { Candidate } from './candidate.js';
import type { Change, Failure } from './events.js';
import { hasLinks, type Mode } from './rules/policy.js';

/** The frontier's permission to request a URL once. */
export interface Lease extends Candidate {
  /** 0 for a request that is no URL of the crawl, such as one for robots.txt. */
  readonly id: number;
  /** The origin whose clock it runs on. */
  readonly host: string;
  /**
   * A `witness` is a page that the host has given before, asked for to see if the host is there.
   * A `control` is one too, asked for to see if the whole site has changed.
   */
  readonly mode: Mode | 'robots' | 'witness' | 'control';
  readonly method: HttpRequest['method'];
  /** 0 at first, 1 for the first retry. */
  readonly attempt: number;
  readonly startedAt: number;
  /** What its host's robots.txt asks for. */
  readonly crawlDelay: number;
  /** Tells the host's clock that the request has left. */
  readonly onSent?: () => void;
}

/** A request on its way down the chain of steps, with the lease that it is made under. */
export interface LeasedRequest extends HttpRequest {
  readonly lease?: Lease;
}

/** What came of a lease's request. With neither answer nor error, nothing was requested. */
export interface Attempt {
  readonly lease: Lease;
  readonly answer?: Answer;
  readonly answeredAt?: number;
  readonly error?: Failure;
  /** How long `retryPage` asks to wait, in place of the usual back-off. */
  readonly retryAfter?: number;
  /** The rules, after a request for robots.txt. */
  readonly robots?: Robots;
}

/** All that the engine learned from a lease. */
export interface Visit extends Attempt, Harvest {
  readonly found: readonly Candidate[];
  readonly results: readonly unknown[];
  readonly file?: string;
  /** Of a robots.txt that has rules. */
  readonly robotsText?: string;
  readonly noindex?: boolean;
  readonly nofollow?: boolean;
  /** The queries of the parked shapes that it has brought back. */
  readonly revived?: readonly string[];
}

/** A visit, or a refusal to make one. */
export type Outcome = Partial<Visit> & { readonly change?: Change };

/** A lease for a request that no frontier has released, such as one by a rendered page. */
export const extraLease = (url: string, startedAt: number, fields: Partial<Lease>): Lease => ({
  id: 0,
  url,
  key: url,
  depth: 0,
  roles: 0,
  host: originOf(url),
  mode: 'asset',
  method: 'GET',
  attempt: 0,
  startedAt,
  crawlDelay: 0,
  ...fields,
});

/** The request that a lease stands for, before any step has added to it. */
export const requestFor = (lease: Lease, delay: number, maxSize: number): LeasedRequest => ({
  url: lease.url,
  method: lease.method,
  headers: headersOf(lease.url, lease.request),
  body: lease.request?.body === undefined ? undefined : Buffer.from(lease.request.body, 'base64'),
  data: lease.data,
  attempt: lease.attempt,
  maxSize,
  firstBytes: isProbe(lease) && lease.mode !== 'control' ? MAX_ROBOTS_BYTES + 1 : undefined,
  paced: delay > 0 || lease.crawlDelay > 0,
  onSent: lease.onSent,
  lease,
});

/** Whether an answer is read for links. */
export const canHaveLinks = (
  { mode }: Lease,
  { status, contentType }: Pick<Answer, 'status' | 'contentType'>,
): boolean => isSuccess(status) && hasLinks(mode, contentType);

/** Whether it asks about the host as a whole, and not for a URL of the crawl. */
export const isProbe = ({ mode }: Lease): boolean =>
  mode === 'robots' || mode === 'witness' || mode === 'control';

/** A step that leaves the requests of other leases alone. */
export const onlyFor = (applies: (lease: Lease) => boolean, step: HttpStep): HttpStep =>
  onlyIf(({ lease }: LeasedRequest) => !!lease && applies(lease), step);
