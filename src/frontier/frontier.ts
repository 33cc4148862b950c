import type { Observable, SchedulerLike } from 'rxjs';
import type { BodyStore } from '../store/body-store.js';
import type { Headers, Http } from '../web/http/http.js';
import type { Robots } from '../web/robots/robots.js';
import type { Candidate } from './candidate.js';
import type { CrawlEvent, Failure } from './events.js';
import type { Mode, Policy } from './rules/policy.js';
import type { Copy, Version } from './calendar/calendar.js';
import type { Bounds } from './calendar/plan.js';

/** Where a crawl keeps its queue, its seen set and its hosts' clocks. */
export interface Frontier {
  /** @internal Called once for each subscription to the crawl. */
  open(rules: Rules): OpenFrontier;
  /** @internal A folder from which its store can move a large body instead of copying it. */
  readonly spoolDir?: string;
}

/** How hard a crawl may press its hosts. */
export interface Politeness {
  readonly concurrency: number;
  readonly hostConcurrency: number;
  readonly delay: number;
  readonly retries: number;
  readonly robots: boolean;
}

/** What makes a crawl a recrawl. */
export interface Revisit extends Bounds {
  readonly all: boolean;
  readonly watch: boolean;
}

export interface Rules extends Policy, Politeness {
  readonly revisit?: Revisit;
  readonly maxPages: number;
  readonly sitemap: boolean;
  readonly retryFailed: boolean;
  readonly allowPrivate: boolean;
  readonly paused: Observable<boolean>;
  readonly scheduler: SchedulerLike;
  /** Known once the seeds are in, as they may hold passwords. */
  readonly hasCredentials: () => boolean;
}

export interface OpenFrontier {
  /** Offers a URL. It is committed with the next outcome. */
  add(candidate: Candidate): void;
  /** Says that no more seeds will come. */
  seal(): void;
  /**
   * The URLs that get a slot once `after` is settled (without it: from the start), each when it is
   * due. Completes when only another URL's outcome could release more.
   */
  release(after?: Lease): Observable<Lease>;
  /** Commits an outcome together with the links added for it, or gives the URL a new due time. */
  settle(visit: Visit): void;
  /** Commits what is settled, emits the last events and completes `events`. */
  finish(): void;
  /** Lets go of everything. What is not committed stays queued. */
  close(): void;
  /** Outcomes, each after its commit. Its error is the frontier's own. */
  readonly events: Observable<CrawlEvent>;
  /** Emits when the `distinct` in front of `add` should forget, to bound its memory. */
  readonly flushes: Observable<void>;
  /** How many URLs have no outcome yet. */
  readonly queued: number;
  /** In a recrawl, the page that the crawl has of a URL. */
  previousOf?(lease: Lease): Previous | undefined;
  /** Wraps the HTTP port, if a lease can lapse, so that no request is sent for one that has. */
  fence?(http: Http): Http;
  /** Where `savePage()` puts bodies, if the frontier has a place for them. */
  readonly store?: BodyStore;
}

/** A URL that the frontier has released, for one request. */
export interface Lease extends Candidate {
  readonly id: number;
  /** The origin whose clock it runs on. */
  readonly host: string;
  readonly mode: Mode | 'robots';
  readonly method: 'GET' | 'HEAD';
  /** 0 at first, 1 for the first retry. */
  readonly attempt: number;
  readonly startedAt: number;
  /** Its host has a Crawl-delay, so the adapter may not send it again of its own accord. */
  readonly paced: boolean;
  /** Tells the host's clock that the request has left. */
  readonly onSent: () => void;
}

export interface Previous extends Copy {
  readonly contentType: string;
  /** Commits what that page said, before its file is replaced. */
  keep(version: Version): void;
}

export interface Comparison {
  readonly isSame: boolean;
  /** What the page says now, unless that is on record already. */
  readonly version?: Version;
}

/** A response, less its body. */
export interface Answer {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Headers;
  readonly contentType: string;
  readonly bytes: number;
  /** The absolute target of a redirect. */
  readonly location?: string;
}

/** All that the engine learned from a lease. Neither answer nor error: nothing was requested. */
export interface Visit {
  readonly lease: Lease;
  readonly answer?: Answer;
  readonly error?: Failure;
  readonly found: readonly Candidate[];
  readonly results: readonly unknown[];
  readonly file?: string;
  readonly noindex?: boolean;
  readonly nofollow?: boolean;
  readonly comparison?: Comparison;
  /** The rules, after a visit to robots.txt. */
  readonly robots?: Robots;
}
