import { has, Role } from '../store/roles.js';
import { keyOf, type Candidate } from './candidate.js';
import type { CrawlEvent } from './events.js';
import type { Intake } from './intake.js';
import { isProbe, type Outcome, type Visit } from './lease.js';
import { eventOf, keptEntry, redirectTarget, settledEntry } from './outcome.js';
import { replaces } from './rules/copy.js';
import { endOfChain, judgeRedirect } from './rules/redirects.js';
import { isTransient, type Retry } from './rules/retry.js';
import type { FollowUp, Rules } from './rules/rules.js';
import type { Refusal, Resumption } from './scheduling/host.js';
import { isUnderWay, type Entry, type UrlTable } from './storage/url-store.js';

/** What a recorder keeps in memory about URLs that are not done with. */
export interface PendingEvents {
  /** Events of redirects, by the key that they lead to: it may send the crawl back to one of them. */
  readonly waiting: Map<string, CrawlEvent[]>;
  /** What the pipeline emitted in attempts that are being retried, by key. */
  readonly earlier: Map<string, readonly unknown[]>;
}

/** None, or a copy that can be changed without changing `from`. */
export const pendingEvents = (from?: PendingEvents): PendingEvents => ({
  waiting: new Map(Array.from(from?.waiting ?? [], ([key, events]) => [key, [...events]])),
  earlier: new Map(from?.earlier),
});

export interface RecorderParts {
  readonly urls: UrlTable;
  readonly intake: Intake;
  readonly followUp?: FollowUp;
  readonly emit: (event: CrawlEvent) => void;
  readonly resume: (resumption: Resumption) => void;
}

/** Turns visits into outcomes, retries and redirects, with one event for each URL. */
export class OutcomeRecorder {
  private readonly urls: UrlTable;
  private readonly intake: Intake;
  private readonly followUp: FollowUp | undefined;
  private readonly emit: RecorderParts['emit'];
  private readonly resume: RecorderParts['resume'];

  constructor(
    private readonly rules: Rules,
    parts: RecorderParts,
    private readonly pending = pendingEvents(),
  ) {
    this.urls = parts.urls;
    this.intake = parts.intake;
    this.followUp = parts.followUp;
    this.emit = parts.emit;
    this.resume = parts.resume;
  }

  settle(visit: Visit, newLinks: readonly Candidate[]): void {
    const { lease, answer } = visit;
    if (answer && has(lease, Role.seed) && !isTransient(visit))
      this.intake.settleRoot(lease, answer.location);
    for (const link of newLinks) this.intake.add(link, lease.url);
    if (isProbe(lease)) return;
    for (const link of visit.found) if (link.data !== undefined) this.intake.offerData(link, lease);
    if (visit.revived?.length) this.intake.revive(lease.host, visit.revived);

    const before = this.urls.get(lease.id);
    const retry = this.rules.retryOf(visit);
    if (retry) {
      this.pending.earlier.set(lease.key, [
        ...(this.pending.earlier.get(lease.key) ?? []),
        ...visit.results,
      ]);
      return this.retry(before, retry);
    }
    const step =
      visit.error?.kind !== 'rejected' &&
      answer?.location &&
      judgeRedirect(before, answer.location, this.find);
    const [entry, events] = this.conclude(
      before,
      typeof step === 'object' ? { ...visit, error: step } : visit,
    );
    const location = step && typeof step === 'string' && entry.location;

    this.emitAfter(location ? this.redirect(entry, location, step) : entry, events);
  }

  refuse({ refused, why, attempt }: Refusal): void {
    const before = this.urls.get(refused.id);
    if (typeof why === 'string') {
      if (why === 'stripped') this.intake.addStripped(before);
      if (before.state === 'queued') return this.intake.skip(before, why);
      // A settled URL that may not be fetched this time stays as it is.
      const entry = this.intake.replace(before, { ...before, todo: undefined });
      this.followUp?.settled?.(entry, {});
      return this.announce({ ...entry, reason: why });
    }
    const outcome = { error: why };
    const retry = isTransient(outcome) ? this.rules.retryUnasked(attempt) : undefined;
    if (retry) return this.retry(this.intake.replace(before, { ...before, todo: 'settle' }), retry);
    this.emitAfter(...this.conclude(before, outcome));
  }

  announce(entry: Entry): void {
    this.eventsOf(entry, {}).forEach(this.emit);
  }

  /** Emits the events of redirects whose targets will not be fetched in this run. */
  finish(): void {
    for (const key of this.pending.waiting.keys()) this.takeWaiting(key).forEach(this.emit);
  }

  /** Emits the events of redirects whose targets another process has settled. */
  catchUp(): void {
    for (const key of Array.from(this.pending.waiting.keys())) {
      const target = this.find(key);
      if (!target) continue;
      // A URL that the chain came back to has had another event since.
      const isCurrent = ({ url }: CrawlEvent): boolean => {
        const source = this.find(keyOf({ url }));
        return !source || !!source.location || !!source.unread;
      };
      this.emitAfter(endOfChain(target, this.find), this.takeWaiting(key).filter(isCurrent));
    }
  }

  private readonly find = (key: string): Entry | undefined => this.urls.find(key);

  /** Stores the outcome of a URL's last attempt. Returns its entry, and the events that it frees. */
  private conclude(before: Entry, outcome: Outcome): [Entry, CrawlEvent[]] {
    const { intake } = this;
    const { lease, answer } = outcome;
    const change = this.followUp?.changeOf?.(before, outcome);
    const keepsCopy = !replaces(before, outcome);
    const file = answer?.status === 304 && keepsCopy ? before.file : outcome.file;
    const assessed = change ? { ...outcome, change, file } : outcome;
    const done = settledEntry(before, outcome);
    const entry = keepsCopy
      ? intake.replace(before, keptEntry(before, outcome, this.rules.wantsPages))
      : intake.record(before, done, outcome);
    if (outcome.also) this.urls.putAlso?.(outcome.also);
    this.followUp?.settled?.(entry, assessed);
    if (lease) intake.counted += this.rules.budget.ofVisit(lease, before, done);
    return [entry, this.eventsOf(keepsCopy ? done : entry, assessed)];
  }

  private retry(entry: Entry, { attempt, wait }: Retry): void {
    const dueAt = this.rules.scheduler.now() + wait;
    this.resume({ entry, attempt, method: 'GET', dueAt });
  }

  /** Sends the crawl on to a redirect's target. Returns the URL at which the chain now ends. */
  private redirect(source: Entry, location: string, step: string): Entry {
    const candidate = redirectTarget(source, location);
    const { key, redirects } = candidate;
    this.intake.add(candidate);

    let target = this.find(key) as Entry;
    if (step === 'again') target = this.intake.requeue(target);
    if (target.todo === 'release') {
      const entry = this.intake.replace(target, { ...target, redirects, todo: 'settle' });
      const method = step === 'again' ? 'GET' : undefined;
      this.resume({ entry, attempt: 0, method, dueAt: 0 });
    }
    return endOfChain(target, this.find);
  }

  /** Emits events once `last` is done with. HTML that was not read may yet be fetched as a page. */
  private emitAfter(last: Entry, events: CrawlEvent[]): void {
    if (!isUnderWay(last) && !(last.unread && this.rules.mayBecomePage(last.url))) {
      for (const event of events) {
        const key = this.followUp?.reopen?.(event.url, last);
        if (key === undefined) this.emit(event);
        else this.reopen(key);
      }
      return;
    }
    const waiting = this.pending.waiting.get(last.key) ?? [];
    for (const event of events) waiting.push(event);
    this.pending.waiting.set(last.key, waiting);
  }

  private reopen(key: string): void {
    const queued = this.intake.requeue(this.find(key) as Entry);
    this.retry(this.intake.replace(queued, { ...queued, todo: 'settle' }), { attempt: 0, wait: 0 });
  }

  /** The events that waited for this URL, then its own, which takes the place of an earlier one. */
  private eventsOf(entry: Entry, outcome: Outcome): CrawlEvent[] {
    const events = this.takeWaiting(entry.key);
    const own = events.findIndex(({ url }) => url === entry.url);
    const replaced = own < 0 ? undefined : events.splice(own, 1)[0];
    const earlier = [...(replaced?.results ?? []), ...(this.pending.earlier.get(entry.key) ?? [])];
    this.pending.earlier.delete(entry.key);
    const results = earlier.concat(outcome.results ?? []);
    const event = eventOf(entry, earlier.length > 0 ? { ...outcome, results } : outcome);
    return event ? [...events, event] : events;
  }

  private takeWaiting(key: string): CrawlEvent[] {
    const events = this.pending.waiting.get(key) ?? [];
    this.pending.waiting.delete(key);
    return events;
  }
}
