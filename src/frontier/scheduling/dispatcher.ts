import TinyQueue from 'tinyqueue';
import { originOf } from '../../web/url/url.js';
import type { Failure, SkipReason } from '../events.js';
import type { Lease, Rules, Visit } from '../frontier.js';
import { HostClock, type Pace } from './host-clock.js';
import { HostGate, type Probe, type HostHealth } from './host-gate.js';
import type { Entry, Queue } from '../storage/url-store.js';
import { firstMethod } from '../../check/method.js';
import { judge, type Mode } from '../rules/policy.js';

/** A URL whose turn came, but which is not to be requested. */
export interface Refusal {
  readonly refused: Entry;
  readonly why: SkipReason | Failure;
  readonly attempt: number;
}

/** A retry or a redirect's target. It goes first, and has its place within the page limit. */
export interface Resumption {
  readonly entry: Entry;
  readonly attempt: number;
  readonly method?: 'GET';
  /** Infinity waits for `releaseDeferred`. */
  readonly dueAt: number;
}

type Turn = Pick<Lease, 'attempt'> & Partial<Pick<Lease, 'method'>>;

export interface Host {
  readonly origin: string;
  readonly clock: HostClock;
  readonly gate: HostGate;
  readonly ahead: Resumption[];
  /** Its one live item in the heaps; any other item that names this host is stale. */
  offer?: Offer;
}

/** What a host would do next, and when. */
interface Offer {
  readonly host: Host;
  readonly entry: Entry;
  /** It comes from the queue, so it needs room under the page limit. */
  readonly fresh: boolean;
  readonly dueAt: number;
  readonly action: { probe: Probe } | { mode: Mode } | { why: Refusal['why'] };
}

const byTime = (a: { dueAt: number }, b: { dueAt: number }): number => a.dueAt - b.dueAt;

const breadthFirst = (a: Offer, b: Offer): number =>
  Number(a.fresh) - Number(b.fresh) || a.entry.depth - b.entry.depth || a.entry.id - b.entry.id;

/** Stands in for a URL when a host's robots.txt is wanted for its own sake. */
const SURVEY: Entry = { id: 0, url: '', key: '', depth: 0, roles: 0, state: 'queued' };

/** Picks the next URL: breadth-first, among the hosts that are due. A waiting host holds no slot. */
export class Dispatcher {
  /** Leases that are out. */
  running = 0;
  /** URLs under way, which hold a place within the page limit until they are settled. */
  private held = 0;
  private readonly hosts = new Map<string, Host>();
  private readonly changed = new Set<Host>();
  private readonly surveys = new Set<Host>();
  private readonly sending = new Set<Host>();
  private readonly ready = new TinyQueue<Offer>([], breadthFirst);
  private readonly sleeping = new TinyQueue<Offer>([], byTime);
  private snoozed = new TinyQueue<Resumption>([], byTime);

  constructor(
    private readonly rules: Rules,
    private readonly queue: Queue,
    /** Pages left under the limit, counting settled ones only. */
    private readonly pagesLeft: () => number,
    /** Called when a host may have become due between two calls of `next`. */
    private readonly onChange: () => void,
  ) {}

  /** Says that a host's queue has changed. */
  wake(origin: string): void {
    this.changed.add(this.host(origin));
  }

  /** Has a host's robots.txt fetched, whether or not any URL needs it. */
  survey(origin: string): void {
    const host = this.host(origin);
    host.gate.survey();
    this.surveys.add(host);
    this.changed.add(host);
  }

  /** Takes a host over from another process, or for the first time. */
  adopt(origin: string, pace?: Pace, standing?: HostHealth): Host {
    const clock = new HostClock(this.rules, pace);
    const gate = new HostGate(origin, this.rules, standing);
    clock.crawlDelay = gate.crawlDelay;
    const host = { origin, clock, gate, ahead: [] };
    this.hosts.set(origin, host);
    return host;
  }

  /** Forgets a host and its retries. Its leases that are out come back through `discard`. */
  drop(origin: string): void {
    const host = this.host(origin);
    const others = this.snoozed.data.filter(({ entry }) => originOf(entry.url) !== origin);
    this.held -= host.ahead.length + this.snoozed.length - others.length;
    this.snoozed = new TinyQueue(others, byTime);
    host.offer = undefined;
    for (const hosts of [this.changed, this.surveys, this.sending]) hosts.delete(host);
    this.hosts.delete(origin);
  }

  /** Frees the slot of a lease. */
  discard(lease: Lease): void {
    this.running--;
    if (lease.mode !== 'robots') this.held--;
  }

  /** Releases a URL that is out of the queue, ahead of its host's others, once it is due. */
  resume(resumption: Resumption): void {
    this.held++;
    this.snoozed.push(resumption);
  }

  /** Makes due what was put off until all else is done. False if there is nothing of the kind. */
  releaseDeferred(): boolean {
    if (this.running > 0 || this.snoozed.length === 0) return false;
    for (const resumption of Array.from({ length: this.snoozed.length }, () =>
      this.snoozed.pop()!,
    )) {
      this.host(originOf(resumption.entry.url)).gate.forgive();
      this.snoozed.push({ ...resumption, dueAt: 0 });
    }
    return true;
  }

  next(now: number): Lease | Refusal | undefined {
    if (this.running >= this.rules.concurrency) return undefined;
    this.advance(now);
    const offer = top(this.ready);
    if (!offer || (offer.fresh && this.held >= this.pagesLeft())) return undefined;

    const { host, entry, action } = offer;
    host.offer = undefined;
    this.changed.add(host);
    if ('probe' in action) {
      host.gate.probing = true;
      return this.lease(host, { ...SURVEY, url: action.probe.url }, 'robots', action.probe, now);
    }
    const resumed = offer.fresh ? undefined : host.ahead.shift();
    if (resumed) this.held--;
    if ('why' in action) return { refused: entry, why: action.why, attempt: resumed?.attempt ?? 0 };
    if (!resumed) this.queue.put({ ...entry, todo: 'settle' });
    this.held++;
    return this.lease(host, entry, action.mode, resumed ?? { attempt: 0 }, now);
  }

  finish(visit: Visit, now: number): void {
    const host = this.host(visit.lease.host);
    this.discard(visit.lease);
    host.clock.finish(visit, now);
    host.gate.finish(visit, now);
    host.clock.crawlDelay = host.gate.crawlDelay;
    this.changed.add(host);
  }

  /**
   * After `next` gave nothing: when to ask again. Infinity if `onChange` will tell, and undefined if
   * nothing can be released until a lease comes back, or ever.
   */
  get wakeAt(): number | undefined {
    if (this.running >= this.rules.concurrency) return undefined;
    if (this.held === 0 && this.pagesLeft() <= 0) return undefined;
    const times = [top(this.sleeping)?.dueAt, this.snoozed.peek()?.dueAt];
    const at = Math.min(...times.filter((time) => time !== undefined));
    return at < Infinity || this.sending.size > 0 ? at : undefined;
  }

  private advance(now: number): void {
    for (let due; (due = this.snoozed.peek()) && due.dueAt <= now; this.snoozed.pop()) {
      const host = this.host(originOf(due.entry.url));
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
      const offer = this.offerOf(host, now);
      if (offer && host.offer && isSamePlace(offer, host.offer)) {
        Object.assign(host.offer, offer);
        continue;
      }
      host.offer = offer;
      if (offer) (offer.dueAt > now ? this.sleeping : this.ready).push(offer);
    }
    this.changed.clear();
  }

  private offerOf(host: Host, now: number): Offer | undefined {
    const { clock, gate, ahead } = host;
    if (gate.probing || clock.dueAt === Infinity) return undefined;
    const probe = gate.probe(now);
    if (!probe) this.surveys.delete(host);
    const entry =
      ahead[0]?.entry ??
      this.queue.peek(host.origin) ??
      (this.surveys.has(host) ? SURVEY : undefined);
    if (!entry) return undefined;

    const offer = (action: Offer['action'], dueAt: number): Offer => {
      return { host, entry, fresh: ahead.length === 0, action, dueAt: dueAt > now ? dueAt : 0 };
    };
    // Judged again here, as the URL may have been queued by a run with other rules.
    const { mode, skip } = judge(entry, this.rules);
    if (skip && entry !== SURVEY) return offer({ why: skip }, 0);
    if (probe) return offer({ probe }, Math.max(clock.dueAt, probe.dueAt));
    const why = gate.objection(entry.url);
    return why ? offer({ why }, 0) : mode && offer({ mode }, clock.dueAt);
  }

  private lease(
    host: Host,
    entry: Entry,
    mode: Lease['mode'],
    { attempt, method = firstMethod(entry.url, mode, this.rules) }: Turn,
    now: number,
  ): Lease {
    const onSent = (): void => {
      const awaited = host.clock.awaitsSend;
      host.clock.sent(lease, this.rules.scheduler.now());
      if (!awaited || this.hosts.get(host.origin) !== host) return;
      this.changed.add(host);
      this.onChange();
    };
    const { id, url, key, depth, roles, data, redirects } = entry;
    const paced = host.clock.crawlDelay > 0;
    // Spelled out: a spread here would give each lease a hidden class of its own.
    const lease: Lease = {
      id,
      url,
      key,
      depth,
      roles,
      data,
      redirects,
      host: host.origin,
      mode,
      method,
      attempt,
      startedAt: now,
      paced,
      onSent,
    };
    this.running++;
    host.clock.start(lease);
    return lease;
  }

  private host(origin: string): Host {
    return this.hosts.get(origin) ?? this.adopt(origin);
  }
}

const isSamePlace = (a: Offer, b: Offer): boolean =>
  a.dueAt === b.dueAt && breadthFirst(a, b) === 0;

/** The first live offer of a heap. */
function top(heap: TinyQueue<Offer>): Offer | undefined {
  for (let offer; (offer = heap.peek()); heap.pop()) {
    if (offer.host.offer === offer) return offer;
  }
  return undefined;
}
