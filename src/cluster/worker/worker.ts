import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool } from 'pg';
import type { CrawlEvent } from '../../frontier/events.js';
import type { Rules } from '../../frontier/rules/rules.js';
import { Committer, isSpent } from '../commit/committer.js';
import { connectCluster } from '../database/connection.js';
import { crawlIdOf, look, signOfLife, type View } from '../database/crawl-table.js';
import { markPosted, unposted, type Call } from '../database/host-table.js';
import { retryTransient } from '../database/retry-transient.js';
import { sqlOn, type Sql } from '../database/sql.js';
import { JOBS_SCHEMA, openJobs, type Jobs } from './jobs.js';
import { Signal } from './signal.js';
import type { WorkerState } from './worker-state.js';

export interface Address {
  readonly url: string;
  readonly name: string;
  readonly lockDuration: number;
}

/** The frontier, as its worker sees it. */
export interface Owner {
  readonly state: WorkerState;
  /** `finishing` commits what is settled before it leaves, and `closed` does not. */
  readonly phase: 'running' | 'finishing' | 'closed';
  readonly isSealed: boolean;
  readonly hasFreeSlots: boolean;
  /** Raised when there is reason to commit, and when a slot is free. */
  readonly signals: Readonly<Record<'commit' | 'take', Signal>>;
  /** The state may have changed, and this many URLs have no outcome. */
  update(queued: number, events?: readonly CrawlEvent[]): void;
  drained(): void;
}

/** How often a worker looks at the crawl as a whole. */
const LOOK_EVERY = 200;
/** The part of a lock that is relied on. The rest allows for clocks that differ. */
const TRUSTED = 0.8;
/** How long a worker that has its share of the hosts lets the others take a job first. */
const HEAD_START = 100;
const QUERY_TIMEOUT = 300_000;

/** Joins a crawl and works for it until its owner stops. */
export async function work(address: Address, rules: Rules, owner: Owner): Promise<void> {
  const { url, name, lockDuration } = address;
  const options = `-c search_path=${JOBS_SCHEMA}`;
  const pool = await connectCluster(url, { options, max: 5, query_timeout: QUERY_TIMEOUT });
  try {
    const crawlId = await crawlIdOf(pool, name);
    const jobs = await openJobs(pool, crawlId, lockDuration);
    await new Worker(pool, jobs, crawlId, lockDuration, rules, owner)
      .run()
      .finally(() => jobs.close());
  } finally {
    await pool.end();
  }
}

/** Three loops, so that none waits for another: commits, taking host leases, and keeping them. */
class Worker {
  private readonly id = randomUUID();
  private readonly sql: Sql;
  private readonly committer: Committer;
  private readonly lookSignal = new Signal();
  private readonly handovers = new Set<Promise<void>>();
  private view: View | undefined;
  /** That of our last commit. */
  private revision: string | undefined;
  private hasSaidSealed = false;
  private isCommitting = false;
  private isDrained = false;
  private hasFailed = false;

  constructor(
    pool: Pool,
    private readonly jobs: Jobs,
    crawlId: number,
    private readonly lockDuration: number,
    private readonly rules: Rules,
    private readonly owner: Owner,
  ) {
    this.sql = sqlOn(pool, crawlId);
    this.committer = new Committer(pool, rules, { crawlId, worker: this.id, lockDuration });
  }

  async run(): Promise<void> {
    const { signals } = this.owner;
    if (this.owner.phase === 'closed') return;
    await this.commit();
    const loops = [this.commitLoop(), this.takeLoop(), this.keepLoop()];
    await Promise.race(loops).catch(() => (this.hasFailed = true));
    for (const signal of [signals.commit, signals.take, this.lookSignal]) signal.raise();
    await this.jobs.interrupt();
    const failure = (await Promise.allSettled(loops)).find((each) => each.status === 'rejected');
    if (failure) this.owner.state.abandon();
    else while (this.owner.state.seeds.length > 0) await this.commit();
    await this.commit(true).catch((error: unknown) => {
      if (!failure) throw error;
    });
    await Promise.all(this.handovers);
    if (failure) throw failure.reason;
  }

  private readonly isRunning = (): boolean => this.owner.phase === 'running' && !this.hasFailed;

  private async commitLoop(): Promise<void> {
    const { state, signals } = this.owner;
    for (let caughtUpAt = 0; this.isRunning();) {
      await signals.commit.wait(1000);
      const now = this.rules.scheduler.now();
      const catchesUp = this.committer.ends.waiting.size > 0 && now - caughtUpAt >= 1000;
      if (catchesUp) caughtUpAt = now;
      const hasNews = state.hasChanges || this.owner.isSealed !== this.hasSaidSealed;
      const isDue = hasNews || catchesUp || this.isDrained || this.canRevive || state.isShort;
      if (isDue && this.isRunning()) await this.commit(false, catchesUp);
    }
  }

  private get canRevive(): boolean {
    const { view } = this;
    return !!view?.starved && view.counted + view.held < this.rules.maxPages;
  }

  private async commit(isLast = false, catchesUp = false): Promise<void> {
    const { owner, isDrained } = this;
    const { state } = owner;
    if (isLast) for (const hostLease of state.hostLeases.values()) hostLease.stop();
    const changes = state.collect();
    const isSeeding = !owner.isSealed || state.seeds.length > 0;
    const isFirst = this.revision === undefined;
    const flags = { isFirst, isLast, isSeeding, isDrained, catchesUp, revives: this.canRevive };
    const batch = { ...changes, ...flags };
    this.isCommitting = true;
    const receipt = await retryTransient(
      () => this.committer.commit(batch),
      () => owner.phase !== 'closed' && !this.hasFailed,
    );
    this.isCommitting = false;
    this.revision = receipt.crawl.revision;
    this.hasSaidSealed = !isSeeding;

    for (const { ticket, dueAt } of state.receive(batch.reports, receipt)) {
      this.track(this.jobs.giveBack(ticket, receipt.needed.has(ticket.token) ? dueAt : undefined));
    }
    // If this fails, the calls are still on record.
    if (receipt.calls.length > 0) this.track(this.post(receipt.calls).catch(() => {}));
    owner.update(receipt.crawl.queued, receipt.events);

    const spent = isSpent(receipt.crawl, this.rules);
    if (receipt.hasMoreSkips || state.seeds.length > 0) owner.signals.commit.raise();
    else if (isDrained && spent) owner.drained();
    else if (spent) this.lookSignal.raise();
    if (!spent) this.isDrained = false;
  }

  private track(handover: Promise<void>): void {
    this.handovers.add(handover);
    void handover.then(() => this.handovers.delete(handover));
  }

  private async post(calls: readonly Call[]): Promise<void> {
    await this.jobs.post(calls);
    await markPosted(this.sql, calls);
  }

  private get hasItsShare(): boolean {
    const { others = 0, hosts = 0 } = this.view ?? {};
    const hostLeases = [...this.owner.state.hostLeases.values()];
    const active = hostLeases.filter(({ phase }) => phase === 'new' || phase === 'open').length;
    return others > 0 && active >= Math.max(hosts / (others + 1), 1);
  }

  private async takeLoop(): Promise<void> {
    const { owner, jobs } = this;
    const { state, signals } = owner;
    const takeOne = async (): Promise<unknown> => {
      if (this.hasItsShare) await sleep(HEAD_START);
      if (!owner.hasFreeSlots) return undefined;
      const askedAt = this.rules.scheduler.now();
      const ticket = await jobs.take();
      if (!ticket) return jobs.wait();
      // Our last lease there is not wound up yet.
      if (state.hostLeases.has(ticket.origin)) return jobs.giveBack(ticket, askedAt + LOOK_EVERY);
      state.accept(ticket, askedAt + TRUSTED * this.lockDuration);
      return signals.commit.raise();
    };
    while (this.isRunning()) {
      if (owner.hasFreeSlots) await this.whileRunning(takeOne);
      else await signals.take.wait(1000);
    }
  }

  private async keepLoop(): Promise<void> {
    const every = Math.min(this.lockDuration / 5, 2000);
    for (
      let keptAt = 0;
      this.isRunning();
      await this.lookSignal.wait(Math.min(LOOK_EVERY, every))
    ) {
      await this.whileRunning(async () => {
        const now = this.rules.scheduler.now();
        if (now - keptAt >= every) {
          await this.keepLocks(now);
          keptAt = now;
        }
        await this.lookAround();
      });
    }
  }

  private async keepLocks(now: number): Promise<void> {
    const hostLeases = [...this.owner.state.hostLeases.values()];
    const lost =
      hostLeases.length > 0 && (await this.jobs.renew(hostLeases.map(({ ticket }) => ticket)));
    for (const hostLease of hostLeases) {
      if (lost && lost.has(hostLease.ticket.token)) hostLease.stop();
      else hostLease.trustedUntil = now + TRUSTED * this.lockDuration;
    }
    await signOfLife(this.sql, this.id, this.lockDuration);
    await this.jobs.recoverStalled();
  }

  private async lookAround(): Promise<void> {
    const { owner } = this;
    const { state } = owner;
    const before = this.view;
    const view = (this.view = await look(this.sql, this.id));
    // Twice in a row, so whoever made the call has had time to post it.
    if (view.unposted && before?.unposted) await this.post(await unposted(this.sql));

    const now = this.rules.scheduler.now();
    // A host that waits for one look only is on its way from one worker to the next.
    const isWanted =
      (view.waiting && !!before?.waiting) || (view.others > 0 && state.hostLeases.size > 1);
    const hasMoved = view.revision !== this.revision && view.revision !== before?.revision;
    const isAtRest = this.hasSaidSealed && !this.isCommitting && !state.hasChanges;
    const isCurrent = BigInt(view.revision) >= BigInt(this.revision ?? 0);
    this.isDrained ||= isAtRest && isCurrent && !view.mayGrow && isSpent(view, this.rules);
    let isDue = this.isDrained || this.canRevive;
    for (const hostLease of state.hostLeases.values()) {
      if (hostLease.review(now, isWanted) || (hasMoved && hostLease.isShort)) isDue = true;
    }
    if (isDue) owner.signals.commit.raise();
    owner.update(view.queued);
  }

  /** An error after the owner has stopped is of no interest. */
  private async whileRunning(step: () => Promise<unknown>): Promise<void> {
    await retryTransient(step, this.isRunning).catch((error: unknown) => {
      if (this.isRunning()) throw error;
    });
  }
}
