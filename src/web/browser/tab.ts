import type { Page, Request, Route } from 'playwright-core';
import {
  catchError,
  defer,
  exhaustMap,
  filter,
  finalize,
  first,
  fromEvent,
  identity,
  ignoreElements,
  interval,
  map,
  merge,
  mergeMap,
  Observable,
  of,
  take,
  tap,
  throwError,
  timer,
} from 'rxjs';
import { messageOf, PageError } from '../../errors.js';
import { count } from '../../text/format/figures.js';
import { fetchOf } from '../fetch.js';
import { memoryBody } from '../http/body.js';
import { contentTypeOf } from '../http/content-type.js';
import { encodingOf } from '../http/decode.js';
import { isErrorStatus, NOTE, withoutHeaders, type HttpResponse } from '../http/http.js';
import { absoluteUrl, withoutRoute } from '../url/url.js';
import { Activity } from './activity.js';
import { requireContent, type Miss } from './completeness.js';
import { look, serialise, WATCH, type TabState } from './in-page.js';
import type { RenderOptions } from './options.js';
import { responseWith } from '../http/response.js';
import type { Hop } from '../http/follow-redirects.js';

const LOOK_EVERY = 100;
/** How long a tab whose time is up has to hand over its DOM. */
const GRACE = 2000;
const MAX_REQUESTS = 2000;

const SHARED = new Set(['script', 'stylesheet']);
const LOADED = new Set([...SHARED, 'xhr', 'fetch']);
const METHODS = ['GET', 'HEAD', 'POST'] as const;

/** These describe the bytes as they were sent, which neither the tab nor the crawl gets. */
const WIRE_HEADERS = /^(content-(length|encoding)|transfer-encoding)$/;
/** These describe the shell, the page as the server sent it, and not the rendered page. */
const SHELL_HEADERS = /^(etag|last-modified|content-md5|(content-|repr-)?digest|accept-ranges)$/;
/** The crawl sets these, whatever the browser would send. */
const CRAWL_HEADERS =
  /^(user-agent|host|cookie|connection|content-length|accept-encoding|sec-ch-.*)$/;

/** A request that a page makes. */
export interface Subrequest extends Hop {
  /** The URL of that page. */
  readonly page: string;
  /** A script or a style sheet, which other pages are likely to want too. */
  readonly isShared: boolean;
}

/** A tab's only way to the web. */
export interface Network {
  /** The response at the end of any redirects, in memory. Fails if a rule forbids any hop. */
  answer(request: Subrequest): Observable<HttpResponse>;
  /** Whether a delay holds at this URL's host. */
  isPaced(url: string): boolean;
}

/** A page that has been fetched, and how it is to be rendered. */
export interface RenderJob {
  readonly url: string;
  readonly shell: HttpResponse;
  readonly mediaType: string;
  readonly network: Network;
  /** Picks requests that are not to be made. */
  readonly forbids?: (request: Subrequest) => boolean;
  readonly waitFor: string | undefined;
  readonly act: RenderOptions['act'];
  readonly timeout: number;
  readonly maxSize: number;
  readonly defaultEncoding: string;
  readonly userAgent: string;
  /** The markup of the page's saved copy, if it has one. */
  readonly saved: () => string | undefined;
  readonly warn: (message: string) => void;
}

/** Shows a page in a blank tab. Emits its DOM once it is ready, or a redirect to where it went. */
export function renderIn(tab: Page, job: RenderJob): Observable<HttpResponse> {
  return defer(() => {
    const activity = new Activity(job.timeout);
    const crash = fromEvent(tab, 'crash').pipe(
      mergeMap(() => throwError(() => new Error('the tab crashed'))),
    );
    return merge(crash, intercept(tab, job, activity), watch(tab, job, activity)).pipe(take(1));
  });
}

/** Answers the tab's requests, and emits a redirect if it sets out for another URL. */
function intercept(tab: Page, job: RenderJob, activity: Activity): Observable<HttpResponse> {
  const { url, shell, mediaType, defaultEncoding } = job;
  const routes = new Observable<Route>((subscriber) => {
    const open = async (): Promise<void> => {
      await tab.addInitScript(WATCH);
      await tab.context().route(/^https?:/, (route) => subscriber.next(route));
      await tab.goto(url, { waitUntil: 'commit', timeout: 0 });
    };
    open().catch((error: unknown) => subscriber.error(error));
  });

  return routes.pipe(
    mergeMap((route, index) => {
      const request = route.request();
      if (index === 0) {
        const body = shell.body.bytes();
        const hints = {
          contentType: contentTypeOf({ headers: shell.headers, contentType: mediaType }),
          defaultEncoding,
        };
        const contentType = `${mediaType}; charset=${encodingOf(body, hints)}`;
        return reply(route.fulfill({ body, contentType }));
      }
      if (!request.isNavigationRequest()) return answer(route, job, activity);
      const location = absoluteUrl(request.url());
      if (!leavesPage(request, tab) || location === withoutRoute(url))
        return reply(route.abort('aborted'));
      return of(responseWith(302, { location }));
    }),
  );
}

/** A page may drop a request before it is answered, which is no failure. */
const reply = (sending: Promise<void>): Observable<never> =>
  defer(() => sending.catch(() => {})).pipe(ignoreElements());

function leavesPage(request: Request, tab: Page): boolean {
  try {
    const isPlain = request.isNavigationRequest() && request.method() === 'GET';
    return isPlain && request.frame() === tab.mainFrame();
  } catch {
    // A popup's first request has no frame.
    return false;
  }
}

function answer(
  route: Route,
  { url: page, network, forbids, warn }: RenderJob,
  activity: Activity,
): Observable<never> {
  const request = route.request();
  const method = METHODS.find((name) => name === request.method());
  const type = request.resourceType();
  if (!method || !LOADED.has(type)) return reply(route.abort('blockedbyclient'));

  const url = absoluteUrl(request.url());
  const miss = (cause: string): Miss | undefined =>
    type === 'stylesheet' ? undefined : { url, isScript: type === 'script', cause };
  if (activity.requests >= MAX_REQUESTS) {
    warn(
      `${page} makes over ${count(MAX_REQUESTS)} requests, the limit. It is rendered without the rest`,
    );
    return reply(route.abort('aborted'));
  }
  // Until it is answered, a request counts as missed.
  activity.note(route, miss('was not answered in time'));
  const headers = withoutHeaders(request.headers(), CRAWL_HEADERS);
  const body = request.postDataBuffer() ?? undefined;
  const end = activity.begin(`${url} ${body?.toString('latin1', 0, 4096)}`, network.isPaced(url));
  const asked = { page, url, method, headers, body, isShared: SHARED.has(type) };
  const refusal = throwError(() => new Error("the crawl's rules forbid it"));
  return (forbids?.(asked) ? refusal : network.answer(asked)).pipe(
    tap({
      next({ status }) {
        // An API's 404 is an answer, which the page may well show.
        const isMissed = type === 'script' ? status >= 400 : isErrorStatus(status);
        activity.note(route, isMissed ? miss(`answered ${status}`) : undefined);
      },
      error: (error: unknown) => activity.note(route, miss(`failed: ${messageOf(error)}`)),
    }),
    mergeMap((response) =>
      route.fulfill({
        status: response.status,
        // Left without this header, Playwright would let any page read any site's answers.
        headers: {
          'access-control-allow-origin': '',
          ...withoutHeaders(response.headers, WIRE_HEADERS),
        },
        body: response.body.bytes(),
      }),
    ),
    catchError(() => reply(route.abort())),
    ignoreElements(),
    finalize(end),
  );
}

/** Emits the rendered page when it is ready, or as it stands when its time is up. */
function watch(tab: Page, job: RenderJob, activity: Activity): Observable<HttpResponse> {
  const { url, act, maxSize } = job;
  // Not a `timeout`, which would be retried and held against the host.
  const late = (what: string): PageError =>
    new PageError('render', `${what} within ${job.timeout / 1000} s`, { remedy: 'timeout' });

  let isCutOff = false;
  const ready = (waitFor: string | undefined): Observable<unknown> =>
    interval(LOOK_EVERY).pipe(
      filter(() => tab.url() !== 'about:blank'),
      exhaustMap(() => tab.evaluate<TabState>(look(waitFor))),
      first((seen) => {
        const isParsed = seen.state !== 'loading';
        if (waitFor === undefined ? activity.isSettled(seen) : seen.matches && isParsed)
          return true;
        if (!activity.isLate) return false;
        if (waitFor !== undefined && !seen.matches) throw late(`nothing matched "${waitFor}"`);
        if (!isParsed) throw late('the page did not load');
        isCutOff = true;
        return true;
      }),
    );
  // What is done in the tab gets a time limit of its own, and so does the wait for what comes of it.
  const acted = defer(async () => {
    activity.restart();
    await act?.(tab);
    activity.restart();
  }).pipe(
    catchError((cause: unknown) => {
      if (tab.isClosed()) throw cause;
      throw new PageError('render', `act failed: ${messageOf(cause).split('\n', 1).join('')}`, {
        cause,
      });
    }),
    mergeMap(() => ready(undefined)),
  );
  const rendered = ready(job.waitFor).pipe(
    act ? mergeMap(() => acted) : identity,
    mergeMap(() => tab.evaluate<string | null>(serialise(withoutRoute(url), maxSize))),
    map((markup) => responseOf(markup, job)),
    tap((response) => {
      const page = fetchOf(url, response, job.defaultEncoding);
      const shell = fetchOf(url, job.shell, job.defaultEncoding);
      const isKnownReady = job.waitFor !== undefined;
      requireContent({ url, page, shell, misses: activity.misses, isKnownReady, saved: job.saved });
      if (isCutOff)
        job.warn(
          `${url} was still loading after ${job.timeout / 1000} s, and is taken as it stood`,
        );
    }),
  );
  const hung = interval(LOOK_EVERY).pipe(
    filter(() => activity.isLate),
    exhaustMap(() => timer(GRACE)),
    first(() => activity.isLate),
    mergeMap(() =>
      throwError(() =>
        late(act ? 'the page and act did not finish' : "the page's scripts did not give way"),
      ),
    ),
  );
  return merge(rendered, hung);
}

function responseOf(markup: string | null, { shell, mediaType, maxSize }: RenderJob): HttpResponse {
  const bytes = markup === null ? undefined : Buffer.from(markup);
  if (!bytes || bytes.length > maxSize) {
    throw new PageError('too-large', `the rendered page is over ${maxSize} bytes`, {
      remedy: 'maxSize',
    });
  }
  const headers = {
    ...withoutHeaders(withoutHeaders(shell.headers, WIRE_HEADERS), SHELL_HEADERS),
    'content-type': `${mediaType}; charset=utf-8`,
    'content-length': String(bytes.length),
    [NOTE.rendered]: 'true',
  };
  return { ...shell, headers, body: memoryBody(bytes) };
}
