import { LRUCache } from 'lru-cache';
import { asapScheduler, Observable, tap, type Subscriber } from 'rxjs';
import { PageError } from '../../errors.js';
import { extraLease, type Attempt, type LeasedRequest } from '../../frontier/lease.js';
import type { Rules } from '../../frontier/rules/rules.js';
import { Alarm } from '../../frontier/scheduling/alarm.js';
import { RESTING_HOSTS, type KnownHosts } from '../../frontier/scheduling/dispatcher.js';
import { HostClock } from '../../frontier/scheduling/host-clock.js';
import { crawlDelayOf } from '../../frontier/scheduling/host-gate.js';
import { answerOf } from '../../web/http/answer.js';
import type { Http, HttpResponse, HttpStep } from '../../web/http/http.js';
import { originOf } from '../../web/url/url.js';

/** The longest that a page waits for another site that is in trouble. */
const MAX_THIRD_PARTY_WAIT = 1000;

/**
 * Holds requests to the same clock as the frontier holds URLs: the limit for one host, the delay,
 * slowing down and Retry-After. It counts requests on the wire, where the frontier counts visits, so
 * a page's requests never wait for the slot that the page itself holds.
 */
export function pacing(rules: Rules, hosts: KnownHosts): HttpStep {
  const queues = new LRUCache<string, RequestQueue>({ max: RESTING_HOSTS });
  return (next) => (request: LeasedRequest) => {
    const origin = originOf(request.url);
    const queue =
      queues.get(origin) ?? new RequestQueue(next, rules, (at) => hosts.pause(origin, at));
    // The frontier may have sent requests before this was needed.
    const { lastSent, pausedUntil } = hosts.paceOf(origin) ?? queue.clock.pace;
    if (!queues.has(origin)) Object.assign(queue.clock.pace, { lastSent, pausedUntil });
    queues.set(origin, queue);
    queue.clock.crawlDelay =
      request.lease?.host === origin
        ? request.lease.crawlDelay
        : Math.max(queue.clock.crawlDelay, crawlDelayOf(hosts.healthOf(origin), rules));
    return queue.send(request);
  };
}

/** The requests that wait for one host, in the order in which they came. */
class RequestQueue {
  readonly clock: HostClock;
  private readonly waiting = new Map<Subscriber<HttpResponse>, LeasedRequest>();
  private readonly alarm: Alarm;

  constructor(
    private readonly next: Http,
    private readonly rules: Rules,
    private readonly onPause: (until: number) => void,
  ) {
    this.clock = new HostClock(rules);
    this.alarm = new Alarm(rules.scheduler, () => this.advance());
  }

  send(request: LeasedRequest): Observable<HttpResponse> {
    return new Observable((subscriber) => {
      subscriber.add(() => {
        this.waiting.delete(subscriber);
        // Later, so that when many leave together, none of them is started on the way out.
        asapScheduler.schedule(() => this.advance());
      });
      this.waiting.set(subscriber, request);
      this.advance();
    });
  }

  private start(request: LeasedRequest): Observable<HttpResponse> {
    const { clock, next } = this;
    const { scheduler } = this.rules;
    const { url, method } = request;
    const lease = extraLease(url, scheduler.now(), {
      method,
      attempt: request.lease?.attempt ?? 0,
    });
    let isOut = true;
    // Before the answer goes on, since a step above may ask again at once.
    const finish = (outcome?: Omit<Attempt, 'lease'>): void => {
      if (!isOut) return;
      isOut = false;
      clock.finish({ lease, ...outcome }, scheduler.now());
      this.onPause(clock.pace.pausedUntil);
    };
    const onSent = (): void => {
      clock.sent(lease, scheduler.now());
      request.onSent?.();
      this.advance();
    };
    clock.start(lease);
    return next({ ...request, paced: request.paced || clock.gap > 0, onSent }).pipe(
      tap({
        next: (response) =>
          finish({ answer: answerOf(url, response), answeredAt: scheduler.now() }),
        error: (error: unknown) =>
          finish({ error: error instanceof PageError ? error : undefined }),
        finalize: finish,
      }),
    );
  }

  private advance(): void {
    for (const [subscriber, request] of this.waiting) {
      const now = this.rules.scheduler.now();
      const { dueAt, pace } = this.clock;
      if (dueAt > now) {
        if (Math.max(pace.pausedUntil - now, pace.penalty) > MAX_THIRD_PARTY_WAIT)
          this.failThirdParty();
        return this.alarm.by(dueAt);
      }
      this.waiting.delete(subscriber);
      subscriber.add(this.start(request).subscribe(subscriber));
    }
    this.alarm.cancel();
  }

  /** Otherwise one overloaded advertiser would time out every rendered page that embeds it. */
  private failThirdParty(): void {
    for (const [subscriber, { anonymous }] of this.waiting) {
      if (anonymous) subscriber.error(new PageError('overloaded', 'the host is in trouble'));
    }
  }
}
