import type { CheerioAPI } from 'cheerio';
import type { Observable, SchedulerLike } from 'rxjs';
import type { Lease } from '../frontier/frontier.js';
import type { Body } from '../web/http/body.js';
import type { Headers } from '../web/http/http.js';
import type { Link } from '../web/url/link.js';

/** A URL on its way into the pipeline. */
export interface Task<Data = unknown> {
  readonly url: string;
  /** What makes two URLs the same for the crawl. */
  readonly key: string;
  /** Links from the nearest seed. */
  readonly depth: number;
  /** What was queued with the URL, by a seed or by `follow`. */
  readonly data: Data | undefined;
  /** The URLs that redirected here, first to last. */
  readonly redirects: readonly string[];
  /** 0 at first, 1 for the first retry. */
  readonly attempt: number;
  readonly crawl: Ports;
}

/** What `fetchPage` adds to a task. */
export interface Fetch {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Headers;
  /** Such as `text/html`; empty if the server named none. */
  readonly contentType: string;
  /** The absolute target of a redirect. */
  readonly location: string | undefined;
  /** A body over 4 MB that is not HTML lies in a temporary file, gone when the pipeline ends. */
  readonly body: Body;
  /** The body, decoded as a browser would. */
  text(): string;
  /** The page as a cheerio DOM, which is built on first use. */
  readonly $: CheerioAPI;
}

export interface Page<Data = unknown> extends Task<Data>, Fetch {}

/** The way from a task back to its crawl. */
export interface Ports {
  /** The crawl's clock, for operators that wait or measure. */
  readonly scheduler: SchedulerLike;
  /** @internal */
  readonly mode: Lease['mode'];
  /** @internal Saves in the store that goes with `dir`, or with none. */
  save(page: Page, dir: string | undefined): Observable<string>;
  /** @internal The one request that the frontier has allowed for this task. */
  fetch(url: string): Observable<Fetch>;
  /** @internal */
  readLinks(page: Page): Observable<readonly Link[]>;
  /** @internal By its robots meta tags and header, where the crawl obeys those. */
  saysNoindex(page: Page): boolean;
  /** @internal Tells the engine of links, whatever becomes of the page further down. */
  found(links: readonly Link[]): void;
  /** @internal */
  saved(file: string): void;
}
