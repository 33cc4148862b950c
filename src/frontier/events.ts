import { FatalError, messageOf, PageError, UsageError, type FailureKind } from '../errors.js';
import type { Fields } from '../store/records.js';

export type SkipReason =
  | 'scope'
  | 'depth'
  | 'excluded'
  | 'not-included'
  | 'robots'
  | 'nofollow'
  | 'trap'
  | 'barren'
  | 'stripped'
  | 'action'
  | 'logout'
  | 'invalid-url'
  | 'private-address'
  | 'external'
  | 'filtered';

export type Change = 'new' | 'changed' | 'unchanged' | 'gone';

/** A record that has come, changed or gone. One that has only moved has not. */
export interface RecordChange {
  readonly id: string;
  /** The page that shows it, or last did. */
  readonly url: string;
  /** The value of its key, if it has one. */
  readonly key: string | null;
  readonly change: Exclude<Change, 'unchanged'>;
  readonly at: number;
  /** Absent if it is new. */
  readonly before?: Fields;
  /** Absent if it is gone. */
  readonly after?: Fields;
}

export interface Failure {
  readonly kind: FailureKind;
  readonly message: string;
  /** Set if the URL was left unasked since its host, which had given pages, stayed away. */
  readonly outage?: true;
  /** What was thrown, if anything was. */
  readonly cause?: unknown;
}

interface UrlEvent<Result, Data> {
  readonly url: string;
  /** Absent for a GET. */
  readonly method?: string;
  /** Links from the nearest seed. */
  readonly depth: number;
  /** The URLs that redirected here, first to last. */
  readonly redirects: readonly string[];
  /** The page on which it was first found; undefined for a seed. */
  readonly referrer?: string;
  /** What was queued with the URL. */
  readonly data: Data | undefined;
  /** Every value that the pipeline emitted for this URL. */
  readonly results: readonly Result[];
}

/** The server answered, with any status. */
export interface Fetched<Result = unknown, Data = unknown> extends UrlEvent<Result, Data> {
  readonly type: 'fetched';
  readonly status: number;
  /** Such as `text/html`; empty if the server named none. */
  readonly contentType: string;
  readonly bytes: number;
  /** Where `savePage` put the body. */
  readonly file?: string;
  /** The target of a redirect, which gets an event of its own. */
  readonly location?: string;
  /** What a recrawl found; absent if the answer, such as a 503, told nothing about the page. */
  readonly change?: Change;
  /** What `extractRecords` found, as it is stored. */
  readonly records?: readonly Fields[];
  /** @internal For each of those, what it shares with the same record on another page. */
  readonly identities?: readonly (string | null)[];
  /** What a recrawl found to have become of records. */
  readonly recordChanges?: readonly RecordChange[];
  /** The pipeline's last value; undefined if a filter dropped the page after the fetch. */
  readonly result: Result | undefined;
}

/** No answer, after all retries; or the pipeline threw. */
export interface Failed<Result = unknown, Data = unknown> extends UrlEvent<Result, Data> {
  readonly type: 'failed';
  readonly error: Failure;
}

/** Not requested. */
export interface Skipped<Result = unknown, Data = unknown> extends UrlEvent<Result, Data> {
  readonly type: 'skipped';
  readonly reason: SkipReason;
}

/** Each URL of a crawl ends in one of these. */
export type CrawlEvent<Result = unknown, Data = unknown> =
  Fetched<Result, Data> | Failed<Result, Data> | Skipped<Result, Data>;

/** An error as one URL's failure. One that must end the whole crawl is thrown again. */
export function failureOf(error: unknown, otherwise: FailureKind = 'pipeline'): Failure {
  if (error instanceof FatalError || error instanceof UsageError) throw error;
  const failure = {
    kind: error instanceof PageError ? error.kind : otherwise,
    message: messageOf(error),
  };
  return withCause(
    failure,
    error instanceof PageError && !error.remedy ? (error.cause ?? error) : error,
  );
}

/** As on an Error, it is not enumerable, so that the value stays fit for JSON. */
export function withCause<Value extends object>(value: Value, cause: unknown): Value {
  return cause === undefined ? value : Object.defineProperty(value, 'cause', { value: cause });
}
