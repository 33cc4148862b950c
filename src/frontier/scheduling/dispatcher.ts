import TinyQueue from 'tinyqueue';
import { originOf } from '../../web/url/url.js';
import { isProbe, type Lease, type Visit } from '../lease.js';
import { queueOrder, type Entry, type Queue } from '../storage/url-store.js';
import type { Rules } from '../rules/rules.js';
import type { Pace } from './host-clock.js';
import type { HostHealth } from './host-gate.js';
import { Host, SURVEY, type Offer, type Refusal, type Resumption } from './host.js';
import { Lookups } from './lookups.js';
import type { SiteGuard } from './site-guard.js';
import type { Body } from '../../web/http/body.js';
import { RecentLinks } from '../barren/learner.js';

/** Of the hosts that are done, this many are kept, in case a link leads back. Another has its robots.txt read again. */
export const RESTING_HOSTS = 2000;

const byTime = (a: { dueAt: number }, b: { dueAt: number }): number => a.dueAt - b.dueAt;

const bestFirst = (a: Offer, b: Offer): number =>
  Number(a.fresh) - Number(b.fresh) || queueOrder(a.entry, b.entry);

const isSamePlace = (a: Offer, b: Offer): boolean => a.dueAt === b.dueAt && bestFirst(a, b) === 0;

/** What the requests that a crawl makes on the side share with the frontier. */
export interface KnownHosts {
  healthOf(origin: string): HostHealth | undefined;
  paceOf(origin: string): Pace | undefined;
  /** Learns from a visit which URLs are barren. Gives the visit with what follows from that. */
  learn(visit: Visit, body: Body): Visit;
  /** Releases none of a host's URLs until then. */
  pause(origin: string, until: number): void;
}

/** Picks the next URL: in the queue's order, among the hosts that are due. A waiting host holds no slot. */
export class Dispatcher implements KnownHosts {
  /** URLs under way, which hold a place within the page limit until they are settled. */
  private held = 0;
  private readonly hosts = new Map<string, Host>();
  /** Hosts whose offer has to be worked out again. */
  private readonly changed = new Set<Host>();
  /** Hosts with nothing to do, the longest first. */
  private readonly resting = new Set<Host>();
  /** Hosts whose delay cannot start until a request of theirs has left. */
  private readonly sending = new Set<Host>();
  private readonly ready = new TinyQueue<Offer>([], bestFirst);
  private readonly sleeping = new TinyQueue<Offer>([], byTime);
  /** Retries and redirect targets, until they are due. */
  private snoozed = new TinyQueue<Resumption>([], byTime);
  private readonly lookups: Lookups;
  private readonly recent = new RecentLinks();

  constructor(
    private readonly rules: Rules,
    private readonly queue: Queue,
    /** Pages left under the limit, counting settled ones only. */
    private readonly pagesLeft: () => number,
    /** Called when a host may have become due between two calls of `peek`. */
    private readonly onChange: () => void,
    private readonly guard?: SiteGuard,
  ) {
    this.lookups = new Lookups(rules, (host) => {
      if (this.hosts.get(host.origin) === host) this.changed.add(host);
      onChange();
    });
  }

  /** Says that a host's queue has changed. */
  wake(origin: string): void {
    this.changed.add(this.host(origin));
  }

  healthOf(origin: string): HostHealth | undefined {
    return this.hosts.get(origin)?.gate.health;
  }

  paceOf(origin: string): Pace | undefined {
    return this.hosts.get(origin)?.clock.pace;
  }

  /** Whether a URL is out, or waits for its retry. */
  get isBusy(): boolean {
    return this.held > 0;
  }

  learn(visit: Visit, body: Body): Visit {
    const lesson = this.hosts.get(visit.lease.host)?.learner.learn(visit, body);
    if (!lesson) return visit;
    const found = lesson.isBarren ? this.rules.linksOfBarren(visit) : visit.found;
    return { ...visit, found, revived: lesson.revived };
  }

  pause(origin: string, until: number): void {
    const host = this.hosts.get(origin);
    if (!host || until <= host.clock.pace.pausedUntil) return;
    host.clock.pace.pausedUntil = until;
    this.changed.add(host);
  }

  /** Has a host's robots.txt fetched, whether or not any URL needs it. */
  survey(origin: string): void {
    const host = this.host(origin);
    host.survey();
    this.changed.add(host);
  }

  /** Takes a host over from another process, or for the first time. */
  adopt(origin: string, pace?: Pace, health?: HostHealth): Host {
    const host = new Host(origin, this.rules, this.queue, this.guard, this.recent, pace, health);
    this.hosts.set(origin, host);
    host.isLeased = !!pace;
    return host;
  }

  /** Forgets a host and its retries. Its leases that are out come back through `discard`. */
  drop(origin: string): void {
    const host = this.host(origin);
    const others = this.snoozed.data.filter(({ entry }) => originOf(entry.url) !== origin);
    this.held -= host.ahead.length + this.snoozed.length - others.length;
    this.snoozed = new TinyQueue(others, byTime);
    host.offer = undefined;
    this.changed.delete(host);
    this.sending.delete(host);
    this.resting.delete(host);
    this.forget(origin);
  }

  /** Frees a lease's place within the page limit. */
  discard(lease: Lease): void {
    if (!isProbe(lease)) this.held--;
  }

  /** Releases a URL that is out of the queue, ahead of its host's others, once it is due. */
  resume(resumption: Resumption): void {
    this.held++;
    this.host(originOf(resumption.entry.url)).snoozed++;
    this.snoozed.push(resumption);
  }

  /** Makes due what was put off until all else is done. False if there is nothing of the kind. */
  releaseDeferred(): boolean {
    const deferred = Array.from({ length: this.snoozed.length }, () => this.snoozed.pop()!);
    for (const resumption of deferred) {
      this.host(originOf(resumption.entry.url)).gate.allowOneMoreTry();
      this.snoozed.push({ ...resumption, dueAt: 0 });
    }
    return deferred.length > 0;
  }

  /** The best URL that is due. One that may not be requested is taken at once, as a refusal. */
  peek(now: number): string | Refusal | undefined {
    const offer = this.best(now);
    if (!offer) return undefined;
    const { action, entry } = offer;
    if (!('why' in action)) return 'probe' in action ? action.probe.url : entry.url;
    return { refused: entry, why: action.why, attempt: this.take(offer)?.attempt ?? 0 };
  }

  /** Takes the best URL that is due, if it is one to request. */
  claim(now: number): Lease | undefined {
    const offer = this.best(now);
    if (!offer || 'why' in offer.action) return undefined;
    const { host, entry, action } = offer;
    const resumed = this.take(offer);
    if ('probe' in action) {
      const { url, mode = 'robots', page: { data, request } = SURVEY } = action.probe;
      host.gate.probing = true;
      return this.lease(host, { ...SURVEY, url, data, request }, mode, action.probe, now);
    }
    if (!resumed) this.queue.put({ ...entry, todo: 'settle' });
    this.held++;
    return this.lease(host, entry, action.mode, resumed ?? { attempt: 0 }, now);
  }

  finish(visit: Visit, now: number): void {
    const host = this.host(visit.lease.host);
    this.discard(visit.lease);
    host.finish(visit, now);
    this.lookups.finish(host, visit);
    this.changed.add(host);
  }

  /**
   * After `peek` gave nothing: when to ask again. Infinity if `onChange` will tell, and undefined if
   * nothing can be released until a lease comes back, or ever.
   */
  get wakeAt(): number | undefined {
    if (this.held === 0 && this.pagesLeft() <= 0) return undefined;
    const times = [top(this.sleeping)?.dueAt, this.snoozed.peek()?.dueAt];
    const at = Math.min(...times.filter((time) => time !== undefined));
    return at < Infinity || this.sending.size > 0 || this.lookups.isBusy ? at : undefined;
  }

  private best(now: number): Offer | undefined {
    this.advance(now);
    for (let offer; (offer = top(this.ready)); offer.host.offer = undefined) {
      if (offer.fresh && this.held >= this.pagesLeft()) break;
      const lookup = 'why' in offer.action ? 'done' : this.lookups.ask(offer.host);
      if (lookup !== 'pending') return lookup === 'done' ? offer : undefined;
    }
    return undefined;
  }

  /** Uses up an offer. Gives the retry or the redirect that it was for, if it was for one. */
  private take({ host, entry, fresh, action }: Offer): Resumption | undefined {
    if (fresh && 'mode' in action) host.learner.took(entry, action.mode === 'page');
    if ('why' in action && action.why === 'barren') host.learner.took(entry, false);
    host.offer = undefined;
    this.changed.add(host);
    if (fresh || 'probe' in action) return undefined;
    this.held--;
    return host.ahead.shift();
  }

  private advance(now: number): void {
    for (let due; (due = this.snoozed.peek()) && due.dueAt <= now; this.snoozed.pop()) {
      const host = this.host(originOf(due.entry.url));
      host.snoozed--;
      host.ahead.push(due);
      this.changed.add(host);
    }
    for (let due; (due = top(this.sleeping)) && due.dueAt <= now;) {
      due.host.offer = undefined;
      this.changed.add(due.host);
    }
    for (const host of this.changed) {
      if (host.clock.awaitsSend) this.sending.add(host);
      else this.sending.delete(host);
      const offer = host.nextOffer(now);
      if (offer) this.resting.delete(host);
      else if (host.isDone) this.resting.add(host);
      if (offer && host.offer && isSamePlace(offer, host.offer)) {
        Object.assign(host.offer, offer);
        continue;
      }
      host.offer = offer;
      if (offer) (offer.dueAt > now ? this.sleeping : this.ready).push(offer);
    }
    this.changed.clear();
    for (const host of this.resting.size > RESTING_HOSTS ? this.resting : []) {
      // One that must not be asked yet would forget that.
      if (this.resting.size <= RESTING_HOSTS || (host.isDone && host.clock.dueAt > now)) break;
      this.resting.delete(host);
      if (host.isDone) this.forget(host.origin);
    }
  }

  private forget(origin: string): void {
    this.hosts.delete(origin);
    this.guard?.forget(origin);
  }

  private lease(
    host: Host,
    entry: Entry,
    mode: Lease['mode'],
    {
      attempt,
      method = this.rules.firstMethod(entry.url, mode),
    }: Pick<Resumption, 'attempt'> & Partial<Lease>,
    now: number,
  ): Lease {
    const onSent = (): void => {
      const awaited = host.clock.awaitsSend;
      host.clock.sent(lease, this.rules.scheduler.now());
      if (!awaited || this.hosts.get(host.origin) !== host) return;
      this.changed.add(host);
      this.onChange();
    };
    const { id, url, key, depth, roles, data, request, redirects, referrer } = entry;

    // Spelled out: a spread here would give each lease a hidden class of its own.
    const lease: Lease = {
      id,
      url,
      key,
      depth,
      roles,
      data,
      request,
      redirects,
      referrer,
      host: host.origin,
      mode,
      method: request?.method ?? method,
      attempt,
      startedAt: now,
      crawlDelay: host.clock.crawlDelay,
      onSent,
    };

    host.clock.start(lease);
    return lease;
  }

  private host(origin: string): Host {
    return this.hosts.get(origin) ?? this.adopt(origin);
  }
}

/** The first live offer of a heap. */
function top(heap: TinyQueue<Offer>): Offer | undefined {
  for (let offer; (offer = heap.peek()); heap.pop()) {
    if (offer.host.offer === offer) return offer;
  }
  return undefined;
}
