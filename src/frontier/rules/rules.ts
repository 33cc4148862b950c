import type { Observable, SchedulerLike } from 'rxjs';
import type { LookUp } from '../../web/http/http.js';
import type { Candidate } from '../candidate.js';
import type { Change, CrawlEvent, Failure } from '../events.js';
import type { Attempt, Lease, Outcome, Visit } from '../lease.js';
import type { Entry, UrlStore, UrlTable } from '../storage/url-store.js';
import { judge, type Policy, type Verdict } from './policy.js';
import { holdTime, retryOf, type Retry } from './retry.js';
import { WHOLE_CRAWL, type Budget } from './budget.js';

/** How hard a crawl may press its hosts. */
export interface Politeness {
  readonly hostConcurrency: number;
  readonly delay: number;
  readonly retries: number;
  readonly outageWait: number;
  readonly robots: boolean;
  /** The answers come from a folder, so there is nothing to wait for. */
  readonly isOffline?: boolean;
}

/** What the user has set, as far as the frontier is concerned. */
export interface Limits extends Policy, Politeness {
  /** Only a guide to how much to fetch ahead: the pool is not the frontier's to limit. */
  readonly concurrency: number;
  readonly maxPages: number;
  readonly sitemap: boolean;
  readonly retryFailed: boolean;
  readonly force: boolean;
  readonly defaultEncoding: string;
  readonly savesPage?: (url: string) => boolean;
  /** The pipeline is the user's own. */
  readonly isOwnPipeline?: boolean;
  /** What is to be stored with the crawl's first commit. */
  readonly notes?: Readonly<Record<string, string>>;
  /** Tells of a mistake, once. */
  readonly warn?: (message: string) => void;
  /** Warns a program of trouble, such as no URL answering. A command has its own summary for that. */
  readonly onTrouble?: (message: string) => void;
  readonly allowPrivate: boolean;
  readonly paused: Observable<boolean>;
  readonly scheduler: SchedulerLike;
  /** Undefined on a web that has no names to look up. */
  readonly lookUp?: LookUp;
  /** Known once the seeds are in, as they may hold passwords. */
  readonly hasCredentials: () => boolean;
}

/** The decisions that a job built on the crawl may make differently. */
export interface Strategy {
  readonly budget: Budget;
  /** Makes the queue that earlier runs have left this run's own. */
  readonly takeQueue: (urls: UrlTable) => void;
  /** Whether each URL is wanted for its page, so that one which is not saved or cannot be read is asked for again. */
  readonly wantsPages: boolean;
  /** Whether a URL is taken, and as what. */
  readonly judge: (candidate: Candidate) => Verdict;
  /** What becomes of a page whose shape is parked. */
  readonly judgeParked: (candidate: Candidate) => Verdict;
  /** The links of a barren page, as they are offered. */
  readonly linksOfBarren: (visit: Visit) => readonly Candidate[];
  /** Whether no request at all may go there, not even for robots.txt or by a rendered page. */
  readonly isOffLimits: (url: string) => boolean;
  readonly obeysNofollow: boolean;
  /** Whether HTML that was not read for links may yet be, in which case its event waits. */
  readonly mayBecomePage: (url: string) => boolean;

  readonly firstMethod: (url: string, mode: Lease['mode']) => Lease['method'];
  /** Undefined if the outcome of this attempt stands. */
  readonly retryOf: (attempt: Attempt) => Retry | undefined;
  /** The same for a URL that was not requested, as its host could not be reached. */
  readonly retryUnasked: (attempt: number) => Retry | undefined;
  /** Why this one attempt is reason enough to leave its host alone. */
  readonly givesUpAfter: (attempt: Attempt) => Failure | undefined;
  /** Whether this failed request for robots.txt shuts its host. */
  readonly needsRobots: (attempt: Attempt) => boolean;

  /** @param requeue Puts a settled URL back in the queue, and keeps what is known of it. */
  readonly followUp: (urls: UrlStore, requeue: (id: number) => void) => FollowUp;
  /** `followUp` for a cluster: only the part that can be done within one commit. */
  readonly sharedFollowUp?: (urls: UrlTable, isFirst: boolean) => FollowUp;
  /** For a recrawl: `all` also takes the URLs that are not due, and `watch` goes on for ever. */
  readonly rounds?: Readonly<Record<'all' | 'watch', boolean>>;
}

/** What follows an outcome. */
export interface FollowUp {
  /** What a visit says has become of a page, given what was known `before`. */
  changeOf?(before: Entry, outcome: Outcome): Change | undefined;
  settled?(entry: Entry, outcome: Outcome): void;
  /** The key of a redirect that is to be requested again, now that its chain has ended at `end`. */
  reopen?(url: string, end: Entry): string | undefined;
  /** Requeues the settled URLs that are due, up to a number. */
  queueDue?(now: number, budget: number): void;
  /** When `queueDue` has more to do; undefined if only an outcome can give it any. */
  wakeAt?(now: number): number | undefined;
  /** The event of the URL that was just settled, as it is to be emitted; undefined if it is to wait. */
  present?(event: CrawlEvent): CrawlEvent | undefined;
  /** Called when no URL is left, or may be taken. It may requeue some, and gives the events that need not wait any longer. */
  drained?(budget: number): readonly CrawlEvent[];
  /** The events that still wait when the crawl ends. */
  finish?(): readonly CrawlEvent[];
}

export interface Rules extends Limits, Strategy {}

/** The rules of a plain crawl. */
export const crawlRules = (limits: Limits): Rules => ({
  ...limits,
  budget: WHOLE_CRAWL,
  takeQueue: takeBackQueue,
  wantsPages: true,
  judge: (candidate) => judge(candidate, limits),
  judgeParked: () => ({ skip: 'barren' }),
  linksOfBarren: ({ found }) => found,
  isOffLimits: () => false,
  obeysNofollow: true,
  mayBecomePage: () => true,
  firstMethod: () => 'GET',
  retryOf: (tried) =>
    tried.error?.kind === 'site-wide'
      ? { attempt: tried.lease.attempt, wait: holdTime(limits) }
      : retryOf(tried, limits.retries),
  retryUnasked: () => undefined,
  givesUpAfter: () => undefined,
  needsRobots: () => true,
  followUp: () => ({}),
});

/** Another job may have set the queue aside. The settled URLs that it had queued again leave, as it finds them anew. */
function takeBackQueue(urls: UrlTable): void {
  if ((urls.note('run') ?? 'crawl') === 'crawl') return;
  for (const entry of urls.entries({ todo: 'release' }))
    if (entry.state !== 'queued') urls.put({ ...entry, todo: undefined });
  for (const entry of urls.entries({ todo: 'later' })) urls.put({ ...entry, todo: 'release' });
  urls.setNote('run', 'crawl');
}
