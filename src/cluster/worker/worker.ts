import type { Pool } from 'pg';
import { first, firstValueFrom, of, timeout } from 'rxjs';
import type { Rules } from '../../frontier/rules/rules.js';
import { Bucket } from '../bucket.js';
import type { PendingOutcome } from '../commit/apply.js';
import { roomIn } from '../commit/claims.js';
import { Committer, type Receipt } from '../commit/committer.js';
import { connectCluster } from '../database/connection.js';
import type { View } from '../database/crawl-table.js';
import { addCrawl, crawlAt, findCrawl, type ClusterPlace } from '../database/crawls.js';
import { needingJobs } from '../database/host-table.js';
import { retryTransient } from '../database/retry-transient.js';
import { sqlOn } from '../database/sql.js';
import { Balancer } from './balancer.js';
import { openJobs, type HostJob, type Jobs } from './jobs.js';
import type { WorkerState } from './worker-state.js';

export interface Address extends ClusterPlace {
  readonly lockDuration: number;
  readonly bodies: string | undefined;
}

/** The longest that an outcome waits for others to share its commit. */
const COMMIT_WITHIN = 200;
const QUERY_TIMEOUT = 300_000;

/** Joins a crawl and works for it until its frontier stops. */
export async function work(
  address: Address,
  rules: Rules,
  state: WorkerState,
  onCommit: (receipt: Receipt) => void,
): Promise<void> {
  const pool = await connectCluster(address.url, QUERY_TIMEOUT);
  try {
    if (!(await findCrawl(pool, address.name))) await addCrawl(pool, address.name);
    const { id } = await crawlAt(pool, address);
    await new Worker(pool, id, address, rules, state, onCommit).run();
  } finally {
    await pool.end();
  }
}

/** Commits what a frontier has settled, and keeps it in hosts and URLs ahead of its need. */
class Worker {
  private readonly committer: Committer;
  private readonly balancer: Balancer;
  private readonly bucket = new Bucket(() => this.goesOn());
  private jobs!: Jobs;
  /** Jobs are posted beside the commits, one statement at a time. */
  private posting = Promise.resolve();
  private crawl: View | undefined;
  private mayLackJobs = false;
  private failure: { readonly error: unknown } | undefined;

  constructor(
    private readonly pool: Pool,
    private readonly crawlId: number,
    private readonly address: Address,
    private readonly rules: Rules,
    private readonly state: WorkerState,
    private readonly onCommit: (receipt: Receipt) => void,
  ) {
    this.committer = new Committer(pool, crawlId, address.lockDuration, rules);
    this.balancer = new Balancer(rules, state);
  }

  async run(): Promise<void> {
    const { state } = this;
    if (this.address.bodies) await this.bucket.open();
    this.jobs = await openJobs(this.pool, this.crawlId, this.address.lockDuration, {
      started: (job) => this.start(job),
      stalled: () => (this.mayLackJobs = true),
      woken: () => state.isDue.next(true),
      failed: this.fail,
    });
    try {
      if (!this.goesOn()) return;
      await this.commit();
      await this.loop().catch(this.fail);
      this.jobs.limitTo(0);
      if (this.failure) state.abandon();
      while (state.seeds.length > 0) await this.commit();
      await this.commit({ isLast: true });
      await this.jobs.leave(this.crawl!.others > 0);
    } catch (error) {
      this.fail(error);
    } finally {
      await this.posting;
      await this.jobs.close();
      this.bucket.close();
    }
    if (this.failure) throw this.failure.error;
  }

  private readonly isRunning = (): boolean => this.state.phase === 'running' && !this.failure;

  private readonly goesOn = (): boolean => this.state.phase !== 'closed' && !this.failure;

  private readonly fail = (error: unknown): void => void (this.failure ??= { error });

  private async loop(): Promise<void> {
    const { state, rules } = this;
    const beat = Math.min(this.address.lockDuration / 5, 1000);
    const patience = { first: Math.min(COMMIT_WITHIN, beat), with: () => of(false) };
    for (let beatAt = 0; this.isRunning();) {
      this.jobs.limitTo(this.balancer.review(this.crawl!));
      const isDue = await firstValueFrom(state.isDue.pipe(first(Boolean), timeout(patience)));
      const isBeat = rules.scheduler.now() >= beatAt;
      if (!this.isRunning() || !(isDue || isBeat || state.hasNews)) continue;
      await this.commit({ catchesUp: isBeat });
      if (!isBeat) continue;
      beatAt = rules.scheduler.now() + beat;
      this.post(() => this.hostsWithoutJobs());
    }
  }

  private start(job: HostJob): void {
    const { state } = this;
    // Our last lease there may not be wound up yet.
    const isBusy = state.hostLeases.has(job.origin) || state.paused || !this.isRunning();
    if (isBusy) return job.end(Date.now() + COMMIT_WITHIN);
    state.accept(job);
    if (state.isShort) state.isDue.next(true);
  }

  private async commit({ isLast = false, catchesUp = false } = {}): Promise<void> {
    const { state, rules, crawl: before } = this;
    state.isDue.next(false);
    if (isLast) for (const hostLease of state.hostLeases.values()) hostLease.stop();
    const changes = state.collect();
    const isSeeding = !state.isSealed || state.seeds.length > 0;
    const outcomes = await Promise.all(changes.outcomes.map((each) => this.upload(each)));
    const batch = { ...changes, outcomes, isFirst: !before, isLast, isSeeding, catchesUp };
    const receipt = await retryTransient(() => this.committer.commit(batch), this.goesOn);
    const crawl = (this.crawl = receipt.crawl);

    if (receipt.calls.length > 0) this.post(async () => receipt.calls);
    // A host's job ends when the page limit is reached, and a run may have died before it posted one.
    this.mayLackJobs ||= before ? !roomIn(before, rules) && !!roomIn(crawl, rules) : !crawl.others;
    state.receive(batch.reports, receipt);
    this.onCommit(receipt);
    // A commit with seeds cannot tell whether the crawl has drained.
    if (receipt.hasMoreSkips || batch.seeds.length > 0) state.isDue.next(true);
  }

  private async upload(outcome: PendingOutcome): Promise<PendingOutcome> {
    const { bodies } = this.address;
    if (!bodies || !('visit' in outcome) || !Buffer.isBuffer(outcome.body)) return outcome;
    return { ...outcome, body: await this.bucket.put(bodies, outcome.body) };
  }

  /** All hosts that need a job, if there is reason to think that some have none. */
  private async hostsWithoutJobs(): Promise<readonly string[]> {
    const { pool, crawlId, state, rules } = this;
    const hasBacklog = (this.balancer.hasBacklog = await this.jobs.hasBacklog());
    const crawl = this.crawl!;
    const isStuck = !hasBacklog && crawl.theirHosts + state.hostLeases.size === 0;
    if (!this.mayLackJobs && !(isStuck && (crawl.queued > 0 || crawl.mayGrow))) return [];
    this.mayLackJobs = false;
    return needingJobs(sqlOn(pool, crawlId), roomIn(crawl, rules) > 0);
  }

  private post(origins: () => Promise<readonly string[]>): void {
    this.posting = this.posting
      .then(() => retryTransient(async () => this.jobs.post(await origins()), this.isRunning))
      .catch((error: unknown) => (this.isRunning() ? this.fail(error) : undefined));
  }
}
