import {
  AsyncSubject,
  map,
  mergeMap,
  Observable,
  of,
  subscribeOn,
  take,
  tap,
  throwError,
  type Subscription,
} from 'rxjs';
import { FatalError, messageOf, PageError } from '../errors.js';
import { linkCandidate, type Candidate } from '../frontier/candidate.js';
import type { Failure } from '../frontier/events.js';
import type { Answer, Comparison, Lease, Visit } from '../frontier/frontier.js';
import { hasLinks } from '../frontier/rules/policy.js';
import { retryOf } from '../frontier/rules/retry.js';
import { fetchOf } from '../pipeline/fetch.js';
import type { Run } from '../pipeline/run.js';
import { listedCandidates } from '../pipeline/sitemap-candidates.js';
import { conditionsFor, heldCopy } from '../recrawl/previous-copy.js';
import { has, Role } from '../store/roles.js';
import { discardBody, type Body } from '../web/http/body.js';
import { isHtml } from '../web/http/content-type.js';
import { isSuccess, type HttpResponse } from '../web/http/http.js';
import type { SessionRequest } from '../web/http/session.js';
import { robotsTags } from '../web/robots/robots-tags.js';
import type { Robots } from '../web/robots/robots.js';
import { looksLikeSitemap, readSitemap } from '../web/sitemap/sitemap.js';
import type { Link } from '../web/url/link.js';
import { stripParams } from '../web/url/url.js';
import type { Fetch, Page, Ports } from './task.js';

/** What the stages of one visit tell the engine as they run, whatever they go on to emit. */
export class VisitRecorder {
  readonly results: unknown[] = [];
  /** URLs for the frontier that are no links of the page. */
  listed: readonly Candidate[] = [];
  robots: Robots | undefined;
  readonly ports: Ports;

  private answer: Answer | undefined;
  private error: Failure | undefined;
  private body: Body | undefined;
  private comparison: Comparison | undefined;
  private file: string | undefined;
  private links: readonly Link[] = [];
  private metaTags: readonly string[] | undefined;
  private response: Observable<Fetch> | undefined;
  private inFlight: Subscription | undefined;

  constructor(
    readonly lease: Lease,
    private readonly run: Run,
    /** Ends the visit without the pipeline's help. */
    private readonly abandon: () => void,
  ) {
    this.ports = {
      scheduler: run.settings.scheduler,
      mode: lease.mode,
      save: run.save,
      fetch: (url) => this.fetchOnce(url),
      readLinks: (page) => this.readLinks(page),
      saysNoindex: (page) => {
        if (this.hasLinks(page)) this.metaTags ??= run.scanner.scanNow(page.url, page).robots;
        return this.tags().noindex;
      },
      found: (links) => (this.links = this.links.length > 0 ? this.links.concat(links) : links),
      saved: (file) => (this.file = file),
    };
  }

  /** Makes the lease's request. If it is to be retried, the visit ends there. */
  request(options: Omit<SessionRequest, 'url'> = {}): Observable<Fetch> {
    const { lease, run } = this;
    const { url, method, onSent, paced } = lease;
    const isRetried = (): boolean => {
      if (!retryOf({ lease, answer: this.answer, error: this.error }, run.rules)) return false;
      this.abandon();
      return true;
    };
    return new Observable((subscriber) =>
      this.send({ url, method, onSent, paced, ...options }).subscribe({
        next: (response) => {
          const page = fetchOf(url, response, run.settings.defaultEncoding);
          const { status, statusText, headers, contentType, location, body } = page;
          this.answer = { status, statusText, headers, contentType, location, bytes: body.size };
          this.body = body;
          if (isRetried()) return;
          if (this.hasLinks(page)) run.scanner.begin(url, page);
          subscriber.next(page);
          subscriber.complete();
        },
        error: (error: unknown) => {
          if (error instanceof FatalError) return subscriber.error(error);
          const kind = error instanceof PageError ? error.kind : 'unreachable';
          this.error = { kind, message: messageOf(error) };
          if (!isRetried()) subscriber.error(error);
        },
      }),
    );
  }

  toVisit(failure: Failure | undefined): Visit {
    const { lease, answer, results, file, robots, comparison } = this;
    const { stripParam } = this.run.settings;
    const { noindex, nofollow } = this.tags();
    const found = this.links.map((link) =>
      linkCandidate(
        stripParam && link.url.includes('?')
          ? { ...link, url: stripParams(link.url, stripParam) }
          : link,
        lease.depth,
        nofollow,
      ),
    );
    const error = this.error ?? failure;
    return {
      lease,
      answer,
      error,
      results,
      file,
      robots,
      comparison,
      noindex,
      nofollow,
      found: this.listed.length > 0 ? found.concat(this.listed) : found,
    };
  }

  close(): void {
    this.inFlight?.unsubscribe();
    if (this.body) discardBody(this.body);
  }

  private send(request: SessionRequest): Observable<HttpResponse> {
    const { lease, run } = this;
    const { renderer } = run.settings;
    if (!renderer) return run.session.request(request);
    return renderer.pipe(
      take(1),
      mergeMap((render) => render(run, lease, request)),
    );
  }

  /** The frontier allowed one request, to one URL. A pipeline that asks again gets the same answer. */
  private fetchOnce(url: string): Observable<Fetch> {
    if (url !== this.lease.url) {
      const message = `a task's url cannot change before fetchPage(); rewrite links in extractLinks()`;
      return throwError(() => new PageError('pipeline', message));
    }
    // Later on the scheduler, so that an endless `retry()` still meets the deadline.
    if (this.response) return this.response.pipe(subscribeOn(this.run.settings.scheduler));
    const response = new AsyncSubject<Fetch>();
    this.response = response;
    this.inFlight = this.requestPage().subscribe(response);
    return response;
  }

  private requestPage(): Observable<Fetch> {
    const { lease, run } = this;
    const { checks, compare, defaultEncoding, renderer } = run.settings;
    // A link check downloads only what has links; an unnamed type may turn out to be HTML.
    if (checks)
      return this.request({ readsBody: (type) => hasLinks(lease.mode, type || 'text/html') });
    if (!compare) return this.request();

    const held = heldCopy(run.frontier, lease);
    // That a page's shell is unchanged says nothing of what its scripts will put in it.
    const isShell = renderer && held && isHtml(held.contentType);
    return this.request({ headers: isShell ? {} : conditionsFor(held) }).pipe(
      tap((page) => {
        if (isSuccess(page.status)) this.comparison = compare(page, held, defaultEncoding);
      }),
    );
  }

  private tags(): ReturnType<typeof robotsTags> {
    const { metaTags = [] } = this;
    const header = this.answer?.headers['x-robots-tag'];
    const values = header ? [header, ...metaTags] : metaTags;
    return robotsTags(this.run.settings.robots ? values : [], this.run.agent);
  }

  private readLinks(page: Page): Observable<readonly Link[]> {
    if (!this.hasLinks(page)) return this.orListed(page, []);
    return this.run.scanner.scan(page.url, page).pipe(
      mergeMap(({ links, robots }) => {
        this.metaTags = robots;
        return this.orListed(page, links);
      }),
    );
  }

  private hasLinks({ status, contentType }: Fetch): boolean {
    return isSuccess(status) && hasLinks(this.lease.mode, contentType);
  }

  private orListed(
    { url, status, body }: Page,
    links: readonly Link[],
  ): Observable<readonly Link[]> {
    const { lease, run } = this;
    const mayBeSitemap =
      isSuccess(status) && links.length === 0 && has(lease, Role.seed | Role.sitemap);
    if (!mayBeSitemap || !looksLikeSitemap(body)) return of(links);
    // A sitemap, though its name did not say so.
    return readSitemap(body, url).pipe(
      map((entries) => {
        this.listed = listedCandidates(lease, entries, run.settings.stripParam);
        return [];
      }),
    );
  }
}
