import {
  catchError,
  defer,
  finalize,
  map,
  mergeMap,
  of,
  tap,
  throwError,
  timer,
  type Observable,
} from 'rxjs';
import { discardBody, memoryBody } from '../http/body.js';
import { isRedirect, isSuccess, type HttpResponse } from '../http/http.js';
import { ALLOW_ALL, allows, MAX_ROBOTS_BYTES, parseRobots, type Robots } from '../robots/robots.js';
import { sameDomain } from '../url/scope.js';
import type { Session, SessionRequest } from '../http/session.js';
import { isWebUrl, originOf, parseUrl, requestUrl } from '../url/url.js';
import { Cache } from './cache.js';
import { Turns } from './turns.js';

const MAX_REDIRECTS = 20;
const MAX_ROBOTS_REDIRECTS = 5;
const MAX_CRAWL_DELAY = 10 * 60_000;
/** For scripts and for robots.txt. Short, so that a recrawl that keeps watch sees a new release. */
const CACHE_AGE = 10 * 60_000;
const SCRIPT_CACHE_BYTES = 64 * 2 ** 20;
const ROBOTS_CACHE_BYTES = 8 * 2 ** 20;

export interface TrafficRules {
  readonly hostConcurrency: number;
  readonly delay: number;
  readonly robots: boolean;
  readonly agent: string;
  /** Whether the crawl's settings forbid a request to this URL. */
  readonly forbids: (url: string) => boolean;
  /** How long to wait before another attempt; undefined if this outcome stands. */
  readonly retryIn: (attempt: number, outcome: HttpResponse | Error) => number | undefined;
}

/** A request that a page makes. */
export interface Subrequest extends Pick<SessionRequest, 'url' | 'method' | 'headers' | 'body'> {
  /** The URL of that page. */
  readonly page: string;
  /** A script or a style sheet, which other pages are likely to want too. */
  readonly isShared: boolean;
}

const refuse = (why: string): Observable<never> => throwError(() => new Error(why));

/** The requests of one crawl that renders. Its own and its pages' stand in one line for each host. */
export class Traffic {
  private readonly hosts = new Map<string, Turns>();
  private readonly robots = new Cache<Robots>(
    ROBOTS_CACHE_BYTES,
    CACHE_AGE,
    (robots) => JSON.stringify(robots).length,
  );
  private readonly scripts = new Cache<HttpResponse>(SCRIPT_CACHE_BYTES, CACHE_AGE, (response) =>
    isSuccess(response.status) && !/no-store/i.test(response.headers['cache-control'] ?? '')
      ? response.body.size
      : Infinity,
  );

  constructor(
    private readonly session: Session,
    private readonly rules: TrafficRules,
  ) {}

  /** Makes a request in its host's turn. */
  send(request: SessionRequest): Observable<HttpResponse> {
    const origin = originOf(request.url);
    return defer(() => {
      const turns = this.turnsAt(origin);
      return turns
        .take((sent) =>
          this.session.request({
            ...request,
            // The adapter must not repeat a POST of its own accord either.
            paced: request.paced || turns.gap > 0 || request.method === 'POST',
            onSent() {
              sent();
              request.onSent?.();
            },
          }),
        )
        .pipe(finalize(() => queueMicrotask(() => this.forget(origin))));
    });
  }

  /** Whether a delay holds at this URL's host. */
  isPaced(url: string): boolean {
    return (this.hosts.get(originOf(url))?.gap ?? this.rules.delay) > 0;
  }

  /** Takes note of a robots.txt that the crawl has fetched, which spares a second request. */
  learn(origin: string, response: HttpResponse): void {
    if (!this.rules.robots || isRedirect(response.status) || response.status >= 500) return;
    this.robots.set(origin, this.rulesIn(origin, response));
  }

  /** The response at the end of any redirects, in memory. Fails if a rule forbids any hop. */
  answer(request: Subrequest): Observable<HttpResponse> {
    const { url, page, isShared } = request;
    const load = (): Observable<HttpResponse> => this.follow(request, 0);
    // By the page's origin too, since that decides on cookies and on what CORS allows.
    return isShared ? this.scripts.get(`${originOf(page)} ${url}`, load) : load();
  }

  private follow(request: Subrequest, hops: number): Observable<HttpResponse> {
    const { url } = request;
    if (this.rules.forbids(url)) return refuse(`${url} is excluded`);
    return this.robotsOf(originOf(url)).pipe(
      mergeMap((robots) =>
        allows(robots, url) ? this.attempt(request, 0) : refuse(`robots.txt forbids ${url}`),
      ),
      mergeMap((response) => {
        if (!isRedirect(response.status)) return of(response);
        const next = targetOf(response, url);
        if (!next || hops >= MAX_REDIRECTS) return refuse(`${url} redirects to nowhere`);
        return this.follow(redirected(request, response.status, next), hops + 1);
      }),
    );
  }

  private attempt(request: Subrequest, attempt: number): Observable<HttpResponse> {
    const { url, page, method, headers, body } = request;
    const isOwn = sameDomain(page, url);
    return this.send({ url, method, headers, body, anonymous: !isOwn }).pipe(
      map(inMemory),
      catchError((error: Error) => of(error)),
      mergeMap((outcome) => {
        const wait = isOwn && method !== 'POST' ? this.rules.retryIn(attempt, outcome) : undefined;
        if (wait !== undefined)
          return timer(wait).pipe(mergeMap(() => this.attempt(request, attempt + 1)));
        return outcome instanceof Error ? throwError(() => outcome) : of(outcome);
      }),
    );
  }

  private robotsOf(origin: string): Observable<Robots> {
    if (!this.rules.robots) return of(ALLOW_ALL);
    const read = (url: string, hops: number): Observable<Robots> =>
      this.send({ url, firstBytes: MAX_ROBOTS_BYTES + 1 }).pipe(
        mergeMap((response) => {
          const next = isRedirect(response.status) && targetOf(response, url);
          return next && hops < MAX_ROBOTS_REDIRECTS && !this.rules.forbids(next)
            ? read(next, hops + 1)
            : of(this.rulesIn(origin, response));
        }),
      );
    return this.robots
      .get(origin, () => read(`${origin}/robots.txt`, 0))
      .pipe(tap((robots) => this.pace(origin, robots)));
  }

  private rulesIn(origin: string, { status, body }: HttpResponse): Robots {
    if (status >= 500) throw new Error(`the robots.txt of ${origin} answered ${status}`);
    const robots = isSuccess(status) ? parseRobots(body.bytes(), this.rules.agent) : ALLOW_ALL;
    this.pace(origin, robots);
    return robots;
  }

  private pace(origin: string, { delay }: Robots): void {
    if (delay > this.rules.delay)
      this.turnsAt(origin).gap = Math.max(this.rules.delay, Math.min(delay, MAX_CRAWL_DELAY));
  }

  private turnsAt(origin: string): Turns {
    let turns = this.hosts.get(origin);
    if (!turns) {
      this.hosts.set(origin, (turns = new Turns(this.rules.hostConcurrency)));
      turns.gap = this.rules.delay;
    }
    return turns;
  }

  private forget(origin: string): void {
    const turns = this.hosts.get(origin);
    if (turns?.isBlank && turns.gap === this.rules.delay) this.hosts.delete(origin);
  }
}

function targetOf({ headers }: HttpResponse, base: string): string | undefined {
  const url = headers.location === undefined ? undefined : parseUrl(headers.location, base);
  return url && isWebUrl(url) ? requestUrl(url) : undefined;
}

/** The next request, as a browser would make it. */
function redirected(request: Subrequest, status: number, url: string): Subrequest {
  const headers = { ...request.headers };
  if (originOf(url) !== originOf(request.url)) delete headers.authorization;
  if (request.method !== 'POST' || status >= 307) return { ...request, url, headers };
  delete headers['content-type'];
  return { ...request, url, headers, method: 'GET', body: undefined };
}

function inMemory(response: HttpResponse): HttpResponse {
  const body = memoryBody(response.body.bytes());
  discardBody(response.body);
  return { ...response, body };
}
