import { escapeAttribute } from 'entities/escape';
import { asyncScheduler, defer, map, NEVER, of, tap, timer, type SchedulerLike } from 'rxjs';
import { PageError, type FailureKind } from '../errors.js';
import type { Headers, Http, HttpRequest, HttpResponse } from '../web/http/http.js';
import { responseWith } from '../web/http/response.js';

/** One answer of the fake web. `{}` is an empty HTML page that comes at once. */
export interface FakePage {
  /** Become `<a>` elements, after `body`. */
  readonly links?: readonly string[];
  readonly body?: string | Uint8Array;
  /** A body of type `application/json`. */
  readonly json?: unknown;
  /** Default 200, or 302 with `redirect`. */
  readonly status?: number;
  readonly headers?: Headers;
  readonly redirect?: string;
  /** Milliseconds, which under the TestScheduler are frames. `Infinity` never answers. */
  readonly latency?: number;
  /** Fail in this way, after `latency`. */
  readonly error?: FailureKind;
}

export interface FakeRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: Headers;
  /** As text. Absent if the request had none. */
  readonly body?: string;
  readonly start: number;
  /** When it was answered or aborted. */
  readonly end: number;
}

export interface FakeWeb extends Http {
  /** Every request so far, those for robots.txt too. */
  readonly requests: readonly FakeRequest[];
  /** The requests for one URL, in the form that the TestScheduler's `expectSubscriptions` takes. */
  subscriptions(url: string): { subscribedFrame: number; unsubscribedFrame: number }[];
}

type Answers = FakePage | readonly FakePage[];

/**
 * A web to crawl in virtual time, as a crawl's `http`. A list gives a URL's answers in turn, and
 * its last one from then on. A URL that is not described answers 404 at once.
 *
 * ```ts
 * fakeWeb({
 *   'https://a.test/': { links: ['/b'], latency: 3 },
 *   'https://a.test/b': [{ status: 503 }, {}],
 *   'POST https://a.test/api': { json: { page: 1 } },
 *   'POST https://a.test/api {"cursor":"c1"}': { json: { page: 2 } },
 * });
 * ```
 *
 * @param pages Answers by URL, or a function that gives them. A method may stand before a URL and
 *   a body after it; the fullest match counts.
 */
export function fakeWeb(
  pages: Readonly<Record<string, Answers>> | ((request: HttpRequest) => Answers | undefined),
  scheduler: SchedulerLike = asyncScheduler,
): FakeWeb {
  const describe: Describe =
    typeof pages === 'function' ? (request) => [request.url, pages(request)] : byName(pages);
  const requests: FakeRequest[] = [];
  const counts = new Map<string, number>();
  const watched = new Map<string, ReturnType<FakeWeb['subscriptions']>>();
  const subscriptions: FakeWeb['subscriptions'] = (url) => {
    const { href } = new URL(url);
    const log = watched.get(href) ?? [];
    watched.set(href, log);
    return log;
  };

  const http: Http = (request) =>
    defer(() => {
      const { url, method, headers, onSent } = request;
      const body = request.body?.toString();
      const [name, described = { status: 404 }] = describe(request);
      const count = counts.get(name) ?? 0;
      counts.set(name, count + 1);
      const answers = [described].flat();
      const page = answers[count] ?? answers.at(-1) ?? {};

      const logged = {
        url,
        method,
        headers,
        ...(body !== undefined && { body }),
        start: scheduler.now(),
        end: Infinity,
      };
      const frames = { subscribedFrame: logged.start, unsubscribedFrame: Infinity };
      const end = (): void => void (logged.end = frames.unsubscribedFrame = scheduler.now());
      requests.push(logged);
      subscriptions(url).push(frames);
      onSent?.();

      const { latency = 0 } = page;
      const wait = latency === Infinity ? NEVER : latency > 0 ? timer(latency, scheduler) : of(0);
      return wait.pipe(
        tap({ next: end, unsubscribe: end }),
        map(() => respond(page, request)),
      );
    });
  return Object.assign(http, { requests, subscriptions });
}

/** A request's answers, and the name under which their turns are counted. */
type Describe = (request: HttpRequest) => [name: string, answers: Answers | undefined];

function byName(pages: Readonly<Record<string, Answers>>): Describe {
  const known = new Map(
    Object.entries(pages).map(([name, page]) => {
      const [, method, url, body = ''] = /^([A-Z]+) (\S+)( .*)?$/s.exec(name) ?? [];
      return [url ? `${method} ${new URL(url).href}${body}` : new URL(name).href, page];
    }),
  );
  return ({ url, method, body }) => {
    const name =
      [`${method} ${url} ${String(body)}`, `${method} ${url}`].find((each) => known.has(each)) ??
      url;
    return [name, known.get(name)];
  };
}

/** @internal */
export function respond(
  page: FakePage,
  { url, method, maxSize, firstBytes }: HttpRequest,
): HttpResponse {
  const { links = [], json, redirect, error, status = redirect === undefined ? 200 : 302 } = page;
  if (error) throw new PageError(error, `${error} at ${url}`);
  const anchors = links.map((link) => `<a href="${escapeAttribute(link)}"></a>\n`).join('');
  const content = page.body ?? JSON.stringify(json) ?? '';
  const bytes = Buffer.concat([Buffer.from(content), Buffer.from(anchors)]);
  const sent = bytes.subarray(0, method === 'HEAD' ? 0 : firstBytes);
  if (sent.length > maxSize) throw new PageError('too-large', `${url} is over ${maxSize} bytes`);

  const given = Object.entries(page.headers ?? {}).map(([name, value]) => [
    name.toLowerCase(),
    value,
  ]);
  const { 'set-cookie': cookie, ...headers }: Headers = {
    'content-type': json === undefined ? 'text/html' : 'application/json',
    ...(redirect === undefined ? {} : { location: redirect }),
    ...(Object.fromEntries(given) as Headers),
  };
  return { ...responseWith(status, headers, sent), cookies: cookie ? [cookie] : [] };
}
