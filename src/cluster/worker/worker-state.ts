import { Subject } from 'rxjs';
import { originOf } from '../../web/url/url.js';
import type { Candidate } from '../../frontier/candidate.js';
import { Dispatcher } from '../../frontier/scheduling/dispatcher.js';
import type { Lease, Rules, Visit } from '../../frontier/frontier.js';
import type { Entry, Queue } from '../../frontier/storage/url-store.js';
import { retryOf } from '../../frontier/rules/retry.js';
import type { Changes, PendingOutcome } from '../commit/apply.js';
import { PackedBodies } from './packed-bodies.js';
import { withAllLinks, type Receipt } from '../commit/committer.js';
import type { Ticket } from '../database/host-table.js';
import { Turn, type Report } from './host-lease.js';

/** How many links `distinct` may remember. */
const REMEMBERED = 50_000;
const SEEDS_A_COMMIT = 2000;
/** Past either, no more URLs are released until a commit: this is what a crash would repeat. */
const MAX_DEEDS = 256;
const MAX_BYTES = 64 * 2 ** 20;

/** What one worker has in hand: its turns, their requests, and the outcomes not yet committed. */
export class WorkerState {
  readonly flushes = new Subject<void>();
  readonly bodies = new PackedBodies();
  readonly dispatcher: Dispatcher;
  /** By origin. */
  readonly turns = new Map<string, Turn>();
  /** Leases that are out, by their `onSent`, which is all that a request carries of its lease. */
  readonly flights = new Map<unknown, { readonly lease: Lease; readonly turn: Turn }>();
  readonly seeds: Changes['seeds'][number][] = [];
  private deeds: PendingOutcome[] = [];
  private bytes = 0;
  /** Those of the visit that is about to be settled. */
  private links: Candidate[] = [];
  private added = 0;
  private isEarly = true;

  constructor(
    private readonly rules: Rules,
    onChange: () => void,
  ) {
    const queue: Queue = {
      peek: (origin) => this.turns.get(origin)?.queue[0],
      put() {},
    };
    // A URL gets its place under the page limit when it is claimed.
    this.dispatcher = new Dispatcher(rules, queue, () => Infinity, onChange);
  }

  get hasChanges(): boolean {
    return this.deeds.length + this.seeds.length > 0;
  }

  get isShort(): boolean {
    return [...this.turns.values()].some((turn) => turn.isShort);
  }

  get isFull(): boolean {
    return this.deeds.length >= MAX_DEEDS || this.bytes >= MAX_BYTES;
  }

  add(candidate: Candidate): void {
    if (++this.added % REMEMBERED === 0) this.flushes.next();
    if (candidate.root === 'given') this.seeds.push({ seed: candidate, early: this.isEarly });
    else this.links.push(candidate);
  }

  accept(ticket: Ticket, trustedUntil: number): void {
    const turn = new Turn(ticket, this.rules, this.dispatcher);
    turn.trustedUntil = trustedUntil;
    this.turns.set(ticket.origin, turn);
  }

  /** The next URL to request. Those that may not be are settled on the way. */
  next(now: number): Lease | undefined {
    for (let next; !this.isFull && (next = this.dispatcher.next(now));) {
      const turn = this.turns.get('refused' in next ? originOf(next.refused.url) : next.host)!;
      if ('refused' in next) {
        turn.use(next.refused.id);
        turn.held.delete(next.refused.id);
        this.deeds.push({ token: turn.ticket.token, refusal: next });
        continue;
      }
      turn.use(next.id);
      turn.running++;
      this.flights.set(next.onSent, { lease: next, turn });
      return next;
    }
    return undefined;
  }

  settle(visit: Visit): void {
    const { lease, file } = visit;
    const { links, flights } = this;
    const { turn } = flights.get(lease.onSent)!;
    flights.delete(lease.onSent);
    this.links = [];
    turn.running--;
    const isShared = (): boolean => [...flights.values()].some((it) => it.lease.url === lease.url);
    const body = file === undefined ? undefined : this.bodies.take(file, isShared());
    if (turn.phase === 'over') {
      this.dispatcher.discard(lease);
      if (links.length > 0) this.flushes.next();
      return;
    }
    this.dispatcher.finish(visit, this.rules.scheduler.now());
    if (lease.mode !== 'robots' && retryOf(visit, this.rules)) turn.retrying.add(lease.id);
    else turn.held.delete(lease.id);
    this.bytes += body?.length ?? 0;
    this.deeds.push({ token: turn.ticket.token, visit, links, body });
  }

  /** Takes all that the next commit is to hold. */
  collect(): Pick<Changes, 'seeds' | 'deeds'> & { reports: Report[] } {
    const { deeds } = this;
    const tokens = new Set(deeds.map(({ token }) => token));
    this.deeds = [];
    this.bytes = 0;
    this.isEarly = false;
    const reports = [...this.turns.values()]
      .filter((turn) => turn.isShort || tokens.has(turn.ticket.token))
      .map((turn) => turn.report());
    return { seeds: this.seeds.splice(0, SEEDS_A_COMMIT), deeds, reports };
  }

  /** Ends every turn, and leaves what is not committed to be done again. */
  abandon(): void {
    for (const turn of this.turns.values()) turn.stop(true);
    this.deeds = [];
    this.seeds.length = 0;
  }

  /** Takes in what a commit brought. Gives the turns that ended. */
  receive(reports: readonly Report[], receipt: Receipt): Turn[] {
    const { turns, dispatcher } = this;
    const begun = new Map(receipt.begun.map((each) => [each.token, each]));
    const claimed = new Map(reports.map(({ origin }) => [origin, [] as Entry[]]));
    for (const entry of receipt.claimed) claimed.get(originOf(entry.url))?.push(entry);

    const ended: Turn[] = [];
    for (const { origin, host, token, isNew } of reports) {
      const turn = turns.get(origin)!;
      const owned = receipt.owned.get(token);
      const inheritance = begun.get(token);
      if (inheritance) turn.begin(inheritance);
      if (!owned || receipt.ended.has(host)) {
        turn.stop();
        turns.delete(origin);
        ended.push(turn);
        if (!owned && !isNew) this.disown(token);
      } else if (turn.phase === 'open') {
        turn.take(claimed.get(origin) ?? []);
        if (owned.survey) dispatcher.survey(origin);
      }
    }
    for (const retry of receipt.retries) {
      const turn = turns.get(originOf(retry.entry.url));
      if (turn && turn.phase !== 'over') dispatcher.resume(retry);
    }
    return ended;
  }

  /** The links that a fenced turn found have passed `distinct`, but have not been committed. */
  private disown(token: string): void {
    this.deeds = this.deeds.filter((deed) => deed.token !== token).map(withAllLinks);
    this.flushes.next();
  }
}
