import { BehaviorSubject, Subject } from 'rxjs';
import type { Candidate } from '../../frontier/candidate.js';
import { isProbe, type Lease, type Visit } from '../../frontier/lease.js';
import type { Rules } from '../../frontier/rules/rules.js';
import { Dispatcher } from '../../frontier/scheduling/dispatcher.js';
import { SiteGuard } from '../../frontier/scheduling/site-guard.js';
import type { Queue } from '../../frontier/storage/url-store.js';
import { groupBy } from '../../group-by.js';
import { originOf } from '../../web/url/url.js';
import { withAllLinks, type Changes, type PendingOutcome } from '../commit/apply.js';
import type { Batch, Receipt } from '../commit/committer.js';
import { HostLease, type LeaseReport } from './host-lease.js';
import type { HostJob } from './jobs.js';
import { PackedBodies } from './packed-bodies.js';
import { HeapMemory } from '../../frontier/barren/memory.js';
import { SavedCopies } from './saved-copies.js';

/** How many links `distinct` may remember. */
const REMEMBERED = 50_000;
const SEEDS_A_COMMIT = 2000;
/** Past either, no more URLs are released until a commit: this is what a crash would repeat. */
const MAX_OUTCOMES = 256;
const MAX_BYTES = 64 * 2 ** 20;

/** What one worker has in hand: its host leases, their requests, and the outcomes not yet committed. */
export class WorkerState {
  /** `finishing` commits what is settled before it leaves, and `closed` does not. */
  phase: 'running' | 'finishing' | 'closed' = 'running';
  isSealed = false;
  paused = false;
  /** Whether there is reason to commit at once. */
  readonly commitNow = new BehaviorSubject(false);
  readonly flushes = new Subject<void>();
  readonly bodies = new PackedBodies();
  readonly copies: SavedCopies;
  readonly guard: SiteGuard | undefined;
  readonly dispatcher: Dispatcher;
  /** By origin. */
  readonly hostLeases = new Map<string, HostLease>();
  /** The URLs that are being fetched, each with the lease on its host. */
  readonly inFlight = new Map<Lease, HostLease>();
  readonly seeds: Changes['seeds'][number][] = [];
  /** Only a host's experience goes to other workers. What its pages have said, each learns for itself. */
  private readonly memory = new HeapMemory();
  private outcomes: PendingOutcome[] = [];
  private bytes = 0;
  /** What is left of its block of the page limit, and how many pages have been settled since it asked for that. */
  private pagesLeft = 0;
  private pagesSince = 0;

  /** How many links `distinct` has passed since it was last flushed. */
  private added = 0;
  private isEarly = true;

  constructor(
    private readonly rules: Rules,
    onChange: () => void,
  ) {
    const queue: Queue = {
      memory: this.memory,
      peek: (origin) => this.hostLeases.get(origin)?.queue[0],
      pagesOf: (origin) => this.hostLeases.get(origin)?.pages ?? [],
      put() {},
    };
    this.copies = new SavedCopies(!!rules.isOwnPipeline);
    this.guard = rules.force ? undefined : new SiteGuard(rules, this.copies);
    this.dispatcher = new Dispatcher(rules, queue, () => this.pagesLeft, onChange, this.guard);
  }

  /** Whether a commit would have anything to store or to ask for. */
  get hasReport(): boolean {
    const isStarved = this.pagesLeft <= 0 && this.hostLeases.size > 0;
    return (
      this.hasChanges ||
      isStarved ||
      [...this.hostLeases.values()].some(({ needsCommit }) => needsCommit)
    );
  }

  get hasChanges(): boolean {
    return this.outcomes.length + this.seeds.length > 0;
  }

  /** Whether a slot may soon be empty unless there is a commit now. */
  get needsCommit(): boolean {
    const hostLeases = [...this.hostLeases.values()];
    const inHand = hostLeases.reduce((sum, { queue }) => sum + queue.length, 0);
    return inHand < 4 * this.rules.concurrency && hostLeases.some(({ needsCommit }) => needsCommit);
  }

  get isFull(): boolean {
    return this.outcomes.length >= MAX_OUTCOMES || this.bytes >= MAX_BYTES;
  }

  add(seed: Candidate): void {
    this.seeds.push({ seed, early: this.isEarly });
  }

  accept(job: HostJob): void {
    this.hostLeases.set(job.origin, new HostLease(job, this.rules, this.dispatcher));
  }

  /** The next URL to request. Those that may not be are settled on the way. */
  peek(now: number): string | undefined {
    for (let next; !this.isFull && (next = this.dispatcher.peek(now));) {
      if (typeof next === 'string') return next;
      const hostLease = this.hostLeases.get(originOf(next.refused.url))!;
      hostLease.use(next.refused.id);
      hostLease.held.delete(next.refused.id);
      this.outcomes.push({ token: hostLease.token, refusal: next });
    }
    return undefined;
  }

  claim(now: number): Lease | undefined {
    const lease = this.isFull ? undefined : this.dispatcher.claim(now);
    if (!lease) return undefined;
    const hostLease = this.hostLeases.get(lease.host)!;
    hostLease.use(lease.id);
    hostLease.running++;
    this.inFlight.set(lease, hostLease);
    return lease;
  }

  settle(visit: Visit, links: readonly Candidate[]): void {
    const { lease, file } = visit;
    const { inFlight } = this;
    const hostLease = inFlight.get(lease)!;
    inFlight.delete(lease);
    hostLease.running--;
    if ((this.added += links.length) >= REMEMBERED) {
      this.added = 0;
      this.flushes.next();
    }
    const isShared = (): boolean => [...inFlight.keys()].some(({ url }) => url === lease.url);
    const body = file === undefined ? undefined : this.bodies.take(file, isShared());
    const versions = this.copies.takeVersions(lease.id);
    if (hostLease.phase === 'over') {
      this.dispatcher.discard(lease);
      if (links.length > 0) this.flushes.next();
      return;
    }
    this.dispatcher.finish(visit, this.rules.scheduler.now());
    if (!isProbe(lease)) {
      if (this.rules.retryOf(visit)) hostLease.retrying.add(lease.id);
      else hostLease.held.delete(lease.id);
      this.pagesLeft--;
      this.pagesSince++;
    }
    this.bytes += body?.length ?? 0;
    this.outcomes.push({ token: hostLease.token, visit, links, body, versions });
  }

  /** Takes all that the next commit is to hold. */
  collect(): Pick<Batch, 'seeds' | 'outcomes' | 'reports' | 'hostCount' | 'inHand' | 'pagesLeft'> {
    const { outcomes } = this;
    const tokens = new Set(outcomes.map(({ token }) => token));
    this.outcomes = [];
    this.bytes = 0;
    this.isEarly = false;
    const reports = [...this.hostLeases.values()]
      .filter((hostLease) => hostLease.needsCommit || tokens.has(hostLease.token))
      .map((hostLease) => hostLease.report());
    const seeds = this.seeds.splice(0, SEEDS_A_COMMIT);
    const inHand = [...this.hostLeases.values()].reduce((sum, { held }) => sum + held.size, 0);
    this.pagesSince = 0;
    return {
      seeds,
      outcomes,
      reports,
      hostCount: this.hostLeases.size,
      inHand,
      pagesLeft: this.pagesLeft,
    };
  }

  /** Ends every host lease, and leaves what is not committed to be done again. */
  abandon(): void {
    for (const hostLease of this.hostLeases.values()) hostLease.abandon();
    this.outcomes = [];
    this.seeds.length = 0;
  }

  /** Takes in what a commit brought, and lets go of the jobs whose host leases it ended. */
  receive(reports: readonly LeaseReport[], receipt: Receipt, block: number): void {
    const { hostLeases, dispatcher, copies } = this;
    this.pagesLeft = block - this.pagesSince;
    for (const hostLease of receipt.hasLostBlock ? hostLeases.values() : []) {
      hostLease.abandon();
      this.disown(hostLease.token);
    }
    copies.update(receipt.writes, ({ id, url }) => !!hostLeases.get(originOf(url))?.held.has(id));
    for (const each of receipt.claimed) copies.add(each);
    const claimed = groupBy(receipt.claimed, ({ entry }) => originOf(entry.url));

    for (const { origin, host, token, isOver } of reports) {
      const hostLease = hostLeases.get(origin)!;
      const owned = receipt.owned.get(token);
      if (owned && hostLease.phase === 'new') hostLease.begin(owned, receipt.loadedAt);
      if (!owned || receipt.ended.has(host)) {
        hostLease.stop();
        hostLeases.delete(origin);
        copies.forget(origin);
        hostLease.job.end(owned && !isOver ? undefined : hostLease.dueAt);
        if (!owned) this.disown(token);
      } else if (hostLease.phase === 'open') {
        hostLease.take(claimed.get(origin)?.map(({ entry }) => entry) ?? []);
        if (owned.survey) dispatcher.survey(origin);
      }
    }
    for (const retry of receipt.retries) {
      const hostLease = hostLeases.get(originOf(retry.entry.url));
      if (hostLease && hostLease.phase !== 'over') dispatcher.resume(retry);
    }
  }

  /** The links that a fenced host lease found have passed `distinct`, but have not been committed. */
  private disown(token: string): void {
    this.outcomes = this.outcomes.filter((outcome) => outcome.token !== token).map(withAllLinks);
    this.flushes.next();
  }
}
