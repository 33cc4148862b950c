import { randomUUID } from 'node:crypto';
import type * as BullMq from 'bullmq';
import type { Pool } from 'pg';
import { loadBullMq } from '../database/connection.js';
import type { Call, Ticket } from '../database/host-table.js';

type Backend = BullMq.PostgresQueueBackend;

/** The schema that BullMQ uses on a pool that it is given, which must have it on its path. */
export const JOBS_SCHEMA = 'bullmq';

/** A crawl's queue in BullMQ, with one job for each host that has URLs to fetch. */
export interface Jobs {
  post(calls: readonly Call[]): Promise<unknown>;
  /** The next job that is due, locked. */
  take(): Promise<Ticket | undefined>;
  /** Until a job may be due, or `interrupt` is called. */
  wait(): Promise<unknown>;
  interrupt(): Promise<void>;
  /** Gives the tokens of the locks that are lost. */
  renew(tickets: readonly Ticket[]): Promise<Set<string>>;
  recoverStalled(): Promise<unknown>;
  /** Lets go of a job: until a time, or for good. */
  giveBack(ticket: Ticket, dueAt: number | undefined): Promise<void>;
  close(): Promise<unknown>;
}

const idOf = ({ host, job }: Call): string => `${host}-${job}`;

export async function openJobs(pool: Pool, crawlId: number, lockDuration: number): Promise<Jobs> {
  const { Queue, Worker, createPostgresBackend, runMigrations } = await loadBullMq();
  const client = await pool.connect();
  await runMigrations(client, JOBS_SCHEMA).finally(() => client.release());

  const name = `rxcrawl-${crawlId}`;
  const connection = pool as BullMq.PostgresConnectionOptions;
  const queue = new Queue(name, { connection }, createPostgresBackend);
  // No processor: a worker asks for a job when it has a free slot, which BullMQ cannot know.
  const worker = new Worker<Call, unknown, string, Backend, number, typeof connection>(
    name,
    null,
    {
      connection,
      lockDuration,
      stalledInterval: Math.ceil(lockDuration / 4),
      // A host is not to blame for the workers that die holding it.
      maxStalledCount: 2 ** 31 - 1,
    },
    createPostgresBackend,
  );
  // These tell of broken connections. The next call fails too, and is retried or ends the crawl.
  queue.on('error', () => {});
  worker.on('error', () => {});
  const close = (): Promise<unknown> => Promise.allSettled([worker.close(true), queue.close()]);
  await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]).catch(async (error) => {
    await close();
    throw error;
  });
  const backend = worker.getBackend();
  const held = new Map<string, BullMq.Job<Call, unknown, string, number>>();

  return {
    post: (calls) =>
      queue.addBulk(
        calls.map((call) => ({
          name: 'turn',
          data: call,
          opts: { jobId: idOf(call), removeOnComplete: true, removeOnFail: true },
        })),
      ),
    async take() {
      const token = randomUUID();
      const job = await worker.getNextJob(token, { block: false });
      if (!job) return undefined;
      held.set(token, job);
      return { ...job.data, token, taken: job.attemptsStarted };
    },
    wait: () => backend.waitForJob(1),
    interrupt: () => backend.disconnectBlocking(),
    async renew(tickets) {
      const tokens = tickets.map(({ token }) => token);
      const lost = new Set(await worker.extendJobLocks(tickets.map(idOf), tokens, lockDuration));
      return new Set(tickets.filter((each) => lost.has(idOf(each))).map(({ token }) => token));
    },
    recoverStalled: () => backend.moveStalledJobsToWait(),
    async giveBack({ token }, dueAt) {
      const job = held.get(token);
      held.delete(token);
      try {
        if (dueAt === undefined) await job?.moveToCompleted(null, token, false);
        // Even when it is due now: moveToWait would put it ahead of the hosts that have waited.
        else await job?.moveToDelayed(Math.ceil(dueAt), token);
      } catch {
        // Either the job is another worker's by now, or it will be recovered as stalled.
      }
    },
    close,
  };
}
