import { LRUCache } from 'lru-cache';
import {
  catchError,
  concat,
  defer,
  EMPTY,
  map,
  mergeMap,
  of,
  share,
  throwError,
  timer,
  type Observable,
} from 'rxjs';
import { PageError } from '../../errors.js';
import { failureOf } from '../../frontier/events.js';
import { extraLease, requestFor, type Attempt, type Lease } from '../../frontier/lease.js';
import { matches } from '../../frontier/rules/policy.js';
import { MAX_RETRY_AFTER, retryOf } from '../../frontier/rules/retry.js';
import type { Rules } from '../../frontier/rules/rules.js';
import { RESTING_HOSTS, type KnownHosts } from '../../frontier/scheduling/dispatcher.js';
import { HostGate } from '../../frontier/scheduling/host-gate.js';
import type { AlsoRequest } from '../../operators/task.js';
import { ScriptCache } from '../../web/browser/cache.js';
import type { Network, Subrequest } from '../../web/browser/tab.js';
import { answerOf } from '../../web/http/answer.js';
import { discardBody, memoryBody } from '../../web/http/body.js';
import { followRedirects } from '../../web/http/follow-redirects.js';
import type { Http, HttpRequest, HttpResponse } from '../../web/http/http.js';
import { isSafe } from '../../web/http/queued-request.js';
import { sameDomain } from '../../web/url/scope.js';
import { originOf } from '../../web/url/url.js';
import { robotsIn } from '../robots-and-sitemaps.js';
import type { Copy } from '../../frontier/storage/url-store.js';
import type { Warn } from '../warnings.js';
import type { Settings } from '../settings.js';
import { scriptWouldAct } from '../../frontier/rules/actions.js';

export interface RenderContext {
  readonly settings: Settings;
  readonly rules: Rules;
  readonly agent: string;
  readonly hosts: KnownHosts;
  readonly warn: Warn;
  /** Whether a URL is a file of a local folder. */
  readonly isLocal?: (url: string) => boolean;
  readonly savedCopy: (lease: Lease) => Copy | undefined;
}

interface GatedHost {
  readonly gate: HostGate;
  /** Completes once the gate needs no robots.txt. All who wait share the requests for it. */
  readonly probed: Observable<never>;
}

type Result = Attempt & { readonly response?: HttpResponse };

/** Makes the requests of rendered pages, under the crawl's own rules on robots.txt and retries. */
export class Subrequests implements Network {
  private readonly gates = new LRUCache<string, GatedHost>({ max: RESTING_HOSTS });
  private readonly scripts = new ScriptCache();

  constructor(
    private readonly http: Http,
    private readonly context: Omit<RenderContext, 'savedCopy'>,
  ) {}

  isPaced(url: string): boolean {
    return this.context.rules.delay > 0 || this.hostOf(url).gate.crawlDelay > 0;
  }

  answer(request: Subrequest): Observable<HttpResponse> {
    const { url, page, isShared } = request;
    const load = (): Observable<HttpResponse> =>
      followRedirects(request, (hop) => this.permitted(hop));
    // By the page's origin too, since that decides on cookies and on what CORS allows.
    return isShared ? this.scripts.get(`${originOf(page)} ${url}`, load) : load();
  }

  /** What a pipeline's own code asks for. Only robots.txt can forbid that. */
  also({ url, request, page, extend }: AlsoRequest): Observable<HttpResponse> {
    const { timeout, retries, delay, hostConcurrency, maxSize } = this.context.settings;
    extend(MAX_RETRY_AFTER + (retries + 1) * (timeout + hostConcurrency * delay));
    const lease = extraLease(url, 0, { request, method: request?.method ?? 'GET' });
    const { method, headers, body } = requestFor(lease, delay, maxSize);
    // As if each hop were the page, so that another site's answer is waited for and retried too.
    return followRedirects({ url, method, headers, body, page, isShared: false }, (hop) =>
      this.gated({ ...hop, page: hop.url }),
    );
  }

  private permitted(request: Subrequest): Observable<HttpResponse> {
    const { url } = request;
    const { rules } = this.context;
    if (rules.isOffLimits(url) || matches(rules.exclude, url) || scriptWouldAct(request, rules))
      return throwError(() => new Error("the crawl's rules forbid it"));
    return this.gated(request);
  }

  private gated(request: Subrequest): Observable<HttpResponse> {
    const { url } = request;
    const { gate, probed } = this.hostOf(url);
    return concat(
      probed,
      defer(() => {
        const refusal = gate.refusalOf(url);
        if (!refusal) return this.withRetries(request, gate, 0);
        throw refusal === 'robots'
          ? new PageError('robots', 'robots.txt forbids it')
          : new PageError(refusal.kind, refusal.message);
      }),
    );
  }

  private withRetries(
    request: Subrequest,
    gate: HostGate,
    attempt: number,
  ): Observable<HttpResponse> {
    const { url, page, method, headers, body } = request;
    const { retries, scheduler } = this.context.rules;
    const anonymous = !sameDomain(page, url);
    const lease = extraLease(url, scheduler.now(), {
      method,
      attempt,
      crawlDelay: gate.crawlDelay,
    });
    return this.attempt(lease, { headers, body, anonymous }).pipe(
      mergeMap((tried) => {
        const retry = anonymous || !isSafe(method) ? undefined : retryOf(tried, retries);
        if (retry)
          return timer(retry.wait, scheduler).pipe(
            mergeMap(() => this.withRetries(request, gate, retry.attempt)),
          );
        return tried.response
          ? of(tried.response)
          : throwError(() => new PageError(tried.error!.kind, tried.error!.message));
      }),
    );
  }

  private attempt(lease: Lease, more?: Partial<HttpRequest>): Observable<Result> {
    const { delay, maxSize } = this.context.settings;
    return this.http({ ...requestFor(lease, delay, maxSize), ...more }).pipe(
      map((response) => ({
        lease,
        answer: answerOf(lease.url, response),
        response: inMemory(response),
      })),
      catchError((error) => of({ lease, error: failureOf(error, 'unreachable') })),
    );
  }

  private hostOf(url: string): GatedHost {
    const origin = originOf(url);
    let host = this.gates.get(origin);
    if (!host) {
      // Rules that the frontier has read already spare a second request.
      const known = this.context.hosts.healthOf(origin);
      const gate = new HostGate(origin, this.context.rules, known?.robots && { ...known });
      this.gates.set(origin, (host = { gate, probed: this.probe(origin, gate).pipe(share()) }));
    }
    return host;
  }

  private probe(host: string, gate: HostGate): Observable<never> {
    const { agent, rules } = this.context;
    const { scheduler } = rules;
    return defer(() => {
      const probe = gate.probe(scheduler.now());
      if (!probe) return EMPTY;
      const { url, attempt, dueAt } = probe;
      const anonymous = !rules.scope.trusts(url);
      return timer(Math.max(dueAt - scheduler.now(), 0), scheduler).pipe(
        mergeMap(() =>
          this.attempt(extraLease(url, scheduler.now(), { host, attempt, mode: 'robots' }), {
            anonymous,
          }),
        ),
        mergeMap((tried) => {
          gate.finish(
            { ...tried, robots: tried.response && robotsIn(tried.response, agent) },
            scheduler.now(),
          );
          return this.probe(host, gate);
        }),
      );
    });
  }
}

function inMemory(response: HttpResponse): HttpResponse {
  const body = memoryBody(response.body.bytes());
  discardBody(response.body);
  return { ...response, body };
}
