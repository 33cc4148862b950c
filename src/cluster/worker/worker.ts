import type { Pool } from 'pg';
import { first, firstValueFrom, of, timeout } from 'rxjs';
import type { Rules } from '../../frontier/rules/rules.js';
import { Bucket } from '../bucket.js';
import type { PendingOutcome } from '../commit/apply.js';
import { Committer, type Receipt } from '../commit/committer.js';
import { isTransient } from '../database/connection.js';
import { sampleOf } from '../database/url-table.js';
import type { CrawlView } from '../database/worker-table.js';
import {
  addCrawl,
  crawlAt,
  findCrawl,
  withCluster,
  type ClusterPlace,
} from '../database/crawls.js';
import { needingJobs } from '../database/host-table.js';
import { sqlOn } from '../database/sql.js';
import { retryWhile } from '../failures.js';
import { unpacked } from '../pull/bodies.js';
import { Balancer } from './balancer.js';
import { openJobs, type HostJob, type Jobs } from './jobs.js';
import type { WorkerState } from './worker-state.js';

export interface WorkerOptions extends ClusterPlace {
  readonly lockDuration: number;
  readonly bodies: string | undefined;
}

/** The longest that an outcome waits for others to share its commit. */
const COMMIT_WITHIN = 200;
const QUERY_TIMEOUT = 300_000;

/** Joins a crawl and works for it until its frontier stops. */
export function work(
  options: WorkerOptions,
  rules: Rules,
  state: WorkerState,
  onCommit: (receipt: Receipt) => void,
): Promise<void> {
  const join = async (pool: Pool): Promise<void> => {
    if (!(await findCrawl(pool, options.name))) await addCrawl(pool, options.name);
    const { id } = await crawlAt(pool, options);
    await new Worker(pool, id, options, rules, state, onCommit).run();
  };
  return withCluster(options, join, QUERY_TIMEOUT);
}

/** Commits what a frontier has settled, and gets it more hosts and URLs before it runs out. */
class Worker {
  private readonly committer: Committer;
  private readonly balancer: Balancer;
  private readonly bucket = new Bucket(() => this.keepsTrying());
  private jobs!: Jobs;
  /** Jobs are posted beside the commits, one statement at a time. */
  private posting = Promise.resolve();
  private crawl: CrawlView | undefined;
  /** Some host may have URLs to fetch and no job. */
  private mayLackJobs = false;
  private failure: { readonly error: unknown } | undefined;

  constructor(
    private readonly pool: Pool,
    private readonly crawlId: number,
    private readonly options: WorkerOptions,
    private readonly rules: Rules,
    private readonly state: WorkerState,
    private readonly onCommit: (receipt: Receipt) => void,
  ) {
    this.committer = new Committer(pool, crawlId, options.lockDuration, rules);
    this.balancer = new Balancer(rules, state);
    const sql = sqlOn(pool, crawlId);
    const read = <Result>(query: () => Promise<Result>): Promise<Result> =>
      this.patiently(query).catch((error: unknown) => {
        this.fail(error);
        throw error;
      });
    state.copies.source = {
      bodies: (ids) => read(() => unpacked(sql, this.bucket, ids)),
      sample: (origin) => read(() => sampleOf(sql, origin)),
    };
  }

  async run(): Promise<void> {
    const { state } = this;
    if (this.options.bodies) await this.bucket.open();
    this.jobs = await openJobs(this.pool, this.crawlId, this.options.lockDuration, {
      started: (job) => this.start(job),
      stalled: () => (this.mayLackJobs = true),
      woken: () => state.commitNow.next(true),
      failed: this.fail,
    });
    try {
      // As on one machine, the seeds that come before a paused crawl starts are all among its first.
      const hasFirstSeeds = (): boolean => !state.paused || state.isSealed || !this.isRunning();
      await firstValueFrom(state.commitNow.pipe(first(hasFirstSeeds)));
      if (!this.keepsTrying()) return;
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

  private readonly keepsTrying = (): boolean => this.state.phase !== 'closed' && !this.failure;

  private readonly fail = (error: unknown): void => {
    this.failure ??= { error };
    this.state.commitNow.next(true);
  };

  private patiently<Result>(query: () => Promise<Result>): Promise<Result> {
    return retryWhile(query, (error) => isTransient(error) && this.keepsTrying());
  }

  private async loop(): Promise<void> {
    const { state, rules } = this;
    const heartbeat = Math.min(this.options.lockDuration / 5, 1000);
    const commitTimer = { first: Math.min(COMMIT_WITHIN, heartbeat), with: () => of(false) };
    for (let heartbeatAt = 0; this.isRunning();) {
      this.jobs.limitTo(this.balancer.review(this.crawl!));
      const isUrgent = await firstValueFrom(
        state.commitNow.pipe(first(Boolean), timeout(commitTimer)),
      );
      const isHeartbeat = rules.scheduler.now() >= heartbeatAt;
      if (!this.isRunning() || !(isUrgent || isHeartbeat || state.hasReport)) continue;
      await this.commit({ catchesUp: isHeartbeat });
      if (!isHeartbeat) continue;
      heartbeatAt = rules.scheduler.now() + heartbeat;
      this.post(() => this.hostsWithoutJobs());
    }
  }

  private start(job: HostJob): void {
    const { state } = this;
    // This worker's last lease on the host may still await the commit that ends it.
    const isBusy = state.hostLeases.has(job.origin) || state.paused || !this.isRunning();
    if (isBusy) return job.end(Date.now() + COMMIT_WITHIN);
    state.accept(job);
    if (state.needsCommit) state.commitNow.next(true);
  }

  private async commit({ isLast = false, catchesUp = false } = {}): Promise<void> {
    const { state, crawl: before } = this;
    state.commitNow.next(false);
    if (isLast) for (const hostLease of state.hostLeases.values()) hostLease.stop();
    const changes = state.collect();
    const isSeeding = !state.isSealed || state.seeds.length > 0;
    const outcomes = await Promise.all(changes.outcomes.map((each) => this.upload(each)));
    const batch = { ...changes, outcomes, isFirst: !before, isLast, isSeeding, catchesUp };
    const receipt = await this.patiently(() => this.committer.commit(batch));
    const crawl = (this.crawl = receipt.crawl);

    if (receipt.needJobs.length > 0) this.post(async () => receipt.needJobs);
    // A run may have died before it posted a job.
    this.mayLackJobs ||= !before && !crawl.others;
    state.receive(batch.reports, receipt, this.committer.block);
    this.onCommit(receipt);
    // A commit with seeds cannot tell whether the crawl has drained.
    if (receipt.hasMoreSkips || batch.seeds.length > 0) state.commitNow.next(true);
  }

  private async upload(outcome: PendingOutcome): Promise<PendingOutcome> {
    const { bodies } = this.options;
    if (!bodies || !('visit' in outcome) || !Buffer.isBuffer(outcome.body)) return outcome;
    return { ...outcome, body: await this.bucket.put(bodies, outcome.body) };
  }

  /** All hosts that need a job, if there is reason to think that some have none. */
  private async hostsWithoutJobs(): Promise<readonly string[]> {
    const { pool, crawlId, state } = this;
    const hasBacklog = (this.balancer.hasBacklog = await this.jobs.hasBacklog());
    const crawl = this.crawl!;
    const isStuck = !hasBacklog && crawl.theirHosts + state.hostLeases.size === 0;
    if (!this.mayLackJobs && !(isStuck && (crawl.queued > 0 || crawl.mayGrow))) return [];
    this.mayLackJobs = false;
    return needingJobs(sqlOn(pool, crawlId));
  }

  private post(origins: () => Promise<readonly string[]>): void {
    const attempt = async (): Promise<void> => this.jobs.post(await origins());
    this.posting = this.posting
      .then(() => retryWhile(attempt, (error) => isTransient(error) && this.isRunning()))
      .catch((error: unknown) => (this.isRunning() ? this.fail(error) : undefined));
  }
}
