import { AsyncSubject, type Subscription } from 'rxjs';
import type { Failure } from '../frontier/events.js';
import type { Fetch } from '../web/fetch.js';
import type { Robots } from '../web/robots/robots.js';
import type { SitemapEntry } from '../web/sitemap/sitemap.js';
import type { Link } from '../web/url/link.js';

/** What the stages of one visit tell the engine as they run, whatever they go on to emit. */
export class VisitRecorder {
  /** The lease's one request, once a stage has made it. */
  request: Subscription | undefined;
  readonly response = new AsyncSubject<Fetch>();
  /** What `response` came to. */
  page: Fetch | undefined;
  error: Failure | undefined;

  readonly results: unknown[] = [];
  links: readonly Link[] = [];
  /** What a sitemap lists, or the sitemaps that a robots.txt names. */
  listed: readonly SitemapEntry[] = [];
  robots: Robots | undefined;
  /** The content of the page's robots meta tags, once it has been scanned. */
  metaTags: readonly string[] | undefined;
  file: string | undefined;
  /** The size of that file. A stage may have changed the body before it was saved. */
  savedBytes: number | undefined;
  /** JSON that is to be stored with the outcome. */
  records: string | undefined;

  /** The time that healthy downloads were given past their timeout. */
  overtime = 0;

  /** Set by `retryPage`. */
  retry: { readonly after?: number } | undefined;
  /** The visit has ended, so nothing more that is recorded reaches the engine. */
  isOver = false;
}
