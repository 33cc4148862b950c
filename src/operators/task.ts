import { AsyncSubject, Subscription, type Observable, type SchedulerLike } from 'rxjs';
import { firstKeyOf } from '../frontier/candidate.js';
import type { Lease } from '../frontier/lease.js';
import type { Rules } from '../frontier/rules/rules.js';
import type { StoredBody } from '../store/body-store.js';
import type { Fetch } from '../web/fetch.js';
import type { PageLinks } from '../web/html/page-links.js';
import type { Http, HttpResponse } from '../web/http/http.js';
import type { QueuedRequest } from '../web/http/queued-request.js';
import type { SecretKeeper } from '../web/http/secret-keeper.js';
import type { Link } from '../web/url/link.js';
import type { Fact } from './facts.js';
import type { PdfReader } from '../web/pdf/pdf-reader.js';

/** A URL on its way into the pipeline. */
export interface Task<Data = unknown> {
  readonly url: string;
  /** Absent for a GET. */
  readonly method?: string;
  /** What makes two URLs the same for the crawl. One of your own is kept through redirects. */
  readonly key: string;
  /** Links from the nearest seed. */
  readonly depth: number;
  /** What was queued with the URL, by a seed or by `follow`. */
  readonly data: Data | undefined;
  /** The URLs that redirected here, first to last. */
  readonly redirects: readonly string[];
  /** The page on which it was first found; undefined for a seed. */
  readonly referrer?: string;
  /** 0 at first, 1 for the first retry. */
  readonly attempt: number;
  readonly crawl: Ports;
}

export interface Page<Data = unknown> extends Task<Data>, Fetch {}

/** The way from a task back to its crawl. */
export interface Ports {
  /** The crawl's clock, for operators that wait or measure. */
  readonly scheduler: SchedulerLike;
  /** @internal A function, so that a task stays plain data to JSON and to loggers. */
  context(): VisitContext;
}

/** @internal What the operators need of the visit that they run in. */
export interface VisitContext {
  readonly lease: Lease;
  /** What the stages have learned so far, in order. */
  readonly facts: Fact[];
  /** The answer to the lease's one request, once a stage has made it. */
  readonly response: AsyncSubject<Fetch>;
  /** Closed when the visit has ended. */
  readonly lifetime: Subscription;
  readonly services: Services;
}

export type Wants = Readonly<Record<'file' | 'records', (page: Page) => boolean>>;

/** @internal */
export interface AlsoRequest {
  readonly url: string;
  readonly request: QueuedRequest | undefined;
  /** The URL of the page that it is for. */
  readonly page: string;
  /** Moves that page's deadline. */
  readonly extend: (time: number) => unknown;
}

/** @internal What all visits of a crawl share. */
export interface Services {
  readonly rules: Rules;
  /** The whole chain of steps. */
  readonly http: Http;
  /** The name that robots rules know this crawler by. */
  readonly agent: string;
  readonly maxSize: number;
  readonly defaultEncoding: string;
  /** Whether a fragment such as `#/glazes` makes a page of its own, as it does when rendered. */
  readonly routes: boolean;
  readonly scanner: {
    /** Starts to scan a page as soon as it has come, if the pipeline has asked for links before. */
    begin(url: string, page: Fetch): void;
    scan(url: string, page: Fetch): Observable<PageLinks>;
    scanNow(url: string, page: Fetch): PageLinks;
  };
  readonly pdfs: PdfReader;
  readonly secrets: SecretKeeper;
  /** Tells of a mistake, or of a limit that has cut something, once. */
  readonly warn: (message: string) => void;
  /** Which pages are saved and scraped, where a command's flags have a say. */
  readonly wants?: Wants | undefined;
  readonly keepsOnePerUrl?: boolean | undefined;
  /** Makes a request beside a page's own, to the end of its redirects. */
  fetchAlso(also: AlsoRequest): Observable<HttpResponse>;
  /** Saves in the store that goes with `dir`, or with none. */
  save(page: StoredBody, dir: string | undefined): Observable<string>;
}

/** @internal */
export const visitContext = (lease: Lease, services: Services): VisitContext => ({
  lease,
  services,
  facts: [],
  response: new AsyncSubject(),
  lifetime: new Subscription(),
});

/** @internal */
export function taskOf(context: VisitContext): Task {
  const { lease, services } = context;
  const { url, depth, data, redirects = [], referrer, attempt } = lease;
  const crawl = { scheduler: services.rules.scheduler, context: () => context };
  return {
    url,
    method: lease.request?.method,
    key: firstKeyOf(lease),
    depth,
    data,
    redirects,
    referrer,
    attempt,
    crawl,
  };
}

/** @internal `{ ...value, ...more }`. In V8 that makes a new hidden class each time, and slows all later stages. */
export const widen = <Value extends object, More extends object>(
  value: Value,
  more: More,
): Value & More => Object.assign({}, value, more);

/** @internal */
export const isPromise = (value: unknown): value is PromiseLike<unknown> => 'then' in Object(value);

/** @internal Offers links to the crawl that a page belongs to. */
export function offerLinks({ crawl }: Task, links: readonly Link[]): void {
  const { facts, lifetime, services } = crawl.context();
  if (lifetime.closed) {
    services.warn(
      'extractLinks() and follow() queue nothing after crawl(). Put them in the pipeline that crawl() is given',
    );
  }
  facts.push({ type: 'linked', links });
}
