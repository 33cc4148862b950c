import type * as BullMq from 'bullmq';
import type { Pool, PoolClient } from 'pg';
import { isTransient, loadBullMq } from '../database/connection.js';
import { digestOf } from '../database/rows.js';

/** The part of a lock that is relied on. The rest allows for clocks that differ. */
const TRUSTED = 0.8;
/** Each job that is added takes one of the server's locks, of which there are 64 a connection. */
const JOBS_A_STATEMENT = 200;
const ONCE = { removeOnComplete: true, removeOnFail: true };

/** A host's job, while this worker runs it. */
export interface HostJob {
  readonly origin: string;
  /** Until when its lock is sure to hold. */
  trustedUntil: number;
  /** Puts it off until a time, or completes it. */
  end(dueAt: number | undefined): void;
}

interface Listener {
  started(job: HostJob): void;
  /** A worker has died. */
  stalled(): void;
  /** Another worker has left. */
  woken(): void;
  failed(error: Error): void;
}

/** A crawl's queue in BullMQ, with one job for each host that has URLs to fetch. */
export interface Jobs {
  /** A host that has a job gets no second one, unless the first is running and goes on to complete. */
  post(origins: readonly string[]): Promise<void>;
  /** Whether there is a job that no worker runs. */
  hasBacklog(): Promise<boolean>;
  /** How many to run at once from now on. */
  limitTo(count: number): void;
  /** Waits for the jobs that have ended to be handed back, and stops. */
  leave(wakesAnother: boolean): Promise<void>;
  close(): Promise<unknown>;
}

type Data = { readonly origin?: string };
type Connection = BullMq.PostgresConnectionOptions;

/** Without an id of ours and deduplication, BullMQ would create a sequence, which needs more rights. */
function jobFor(origin: string): { name: string; data: Data; opts: BullMq.JobsOptions } {
  const id = digestOf(origin);
  const deduplication = { id, keepLastIfActive: true };
  return { name: 'host', data: { origin }, opts: { ...ONCE, jobId: id, deduplication } };
}

export async function openJobs(
  pool: Pool,
  crawlId: number,
  lockDuration: number,
  listener: Listener,
): Promise<Jobs> {
  const bullmq = await loadBullMq();
  const client = await pool.connect();
  await migrate(client, bullmq).finally(() => client.release());
  // BullMQ's statements can deadlock, and a short lock would run out before the server noticed.
  // The migration has to wait for other workers', so this comes after it.
  const limitWaits = (each: PoolClient): void =>
    void each.query(`SET lock_timeout = ${Math.ceil(lockDuration / 5)}`).catch(() => {});
  limitWaits(client);
  pool.on('connect', limitWaits);
  const running = new Map<string, HostJob>();

  async function run(job: BullMq.Job<Data, void, string, number>, token = ''): Promise<void> {
    const { origin } = job.data;
    // A job that only wakes a worker, or a host's job of format 1, which a new one replaces.
    if (origin === undefined || job.id !== digestOf(origin)) return listener.woken();
    const dueAt = await new Promise<number | undefined>((end) => {
      const hostJob = { origin, trustedUntil: job.processedOn! + TRUSTED * lockDuration, end };
      running.set(token, hostJob);
      listener.started(hostJob);
    });
    running.delete(token);
    if (dueAt === undefined) return;
    // Even when it is due now: moveToWait would put it ahead of the hosts that have waited.
    // If this fails, the job is another worker's by now, or will be recovered as stalled.
    await job.moveToDelayed(Math.ceil(dueAt), token).catch(() => {});
    throw new bullmq.DelayedError();
  }

  class HostWorker extends bullmq.Worker<
    Data,
    void,
    string,
    BullMq.PostgresQueueBackend,
    number,
    Connection
  > {
    /** A lock counts from when it was asked for, as the process may freeze before the answer. */
    override async extendJobLocks(
      ids: string[],
      tokens: string[],
      duration: number,
    ): Promise<string[]> {
      const until = Date.now() + TRUSTED * duration;
      const lost = await super.extendJobLocks(ids, tokens, duration);
      for (const [index, id] of ids.entries()) {
        const job = running.get(tokens[index]!);
        if (job) job.trustedUntil = lost.includes(id) ? 0 : until;
      }
      return lost;
    }
  }

  const name = `rxcrawl-${crawlId}`;
  const connection = pool as Connection;
  const queue = new bullmq.Queue(name, { connection }, bullmq.createPostgresBackend);
  const options = {
    connection,
    autorun: false,
    lockDuration,
    lockRenewTime: lockDuration / 6,
    stalledInterval: Math.ceil(lockDuration / 4),
    // A host is not to blame for the workers that die holding it.
    maxStalledCount: 2 ** 31 - 1,
    runRetryDelay: 200,
  };
  const worker = new HostWorker(name, run, options, bullmq.createPostgresBackend);
  queue.on('error', () => {});
  // BullMQ also tells of lost locks and broken connections, which it gets over.
  worker.on(
    'error',
    (error) => 'severity' in error && !isTransient(error) && listener.failed(error),
  );
  worker.on('stalled', () => listener.stalled());

  return {
    async post(origins) {
      for (let at = 0; at < origins.length; at += JOBS_A_STATEMENT) {
        await queue.addBulk(origins.slice(at, at + JOBS_A_STATEMENT).map(jobFor));
      }
    },
    hasBacklog: async () => (await queue.getRanges(['waiting', 'delayed'], 0, 0)).length > 0,
    limitTo(count) {
      // A worker that is full notices a higher limit only when it is resumed.
      if (count === 0 || count > worker.concurrency) void worker.pause(true);
      if (count === 0) return;
      worker.concurrency = count;
      void worker.resume();
    },
    async leave(wakesAnother) {
      await worker.close();
      // Without this, the others find the crawl drained at their next commit.
      if (wakesAnother) await queue.add('wake', {}, { ...ONCE, jobId: 'wake' }).catch(() => {});
    },
    close: () => Promise.allSettled([worker.close(true), queue.close()]),
  };
}

/** BullMQ's migrations alter a table even when none is due, which only its owner may do. */
async function migrate(client: PoolClient, bullmq: typeof BullMq): Promise<void> {
  const version = await bullmq.assertSchemaCompatibility(client).catch((error: unknown) => {
    if (error instanceof bullmq.SchemaMigrationRequiredError) return 0;
    throw error;
  });
  if (version < bullmq.LATEST_SCHEMA_VERSION) await bullmq.runMigrations(client);
}
