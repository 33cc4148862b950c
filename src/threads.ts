// The one way off the main thread. A `*-worker.ts` file offers jobs, and `Threads` runs them.

import { setTimeout as sleep } from 'node:timers/promises';
import {
  parentPort,
  Worker,
  workerData,
  type ResourceLimits,
  type TransferListItem,
} from 'node:worker_threads';
import { FatalError, InterruptedError, messageOf, PageError, UsageError } from './errors.js';

/** By name. A long job may `report` news before it returns. */
type Jobs = Record<string, (input: never, report: (news: unknown) => void) => unknown>;

interface Order {
  readonly id: number;
  readonly name: string;
  readonly input: unknown;
}

type Reply = { readonly id: number } & (
  { readonly result: unknown } | { readonly news: unknown } | { readonly error: SentError }
);

interface Listener {
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
  readonly onNews: ((news: never) => void) | undefined;
}

interface Thread {
  readonly worker: Worker;
  /** One number that both sides see, of the bits `SHIELDED` and `ENDING`. */
  readonly state: Int32Array;
  readonly listeners: Map<number, Listener>;
  readonly idleTimer: NodeJS.Timeout;
}

const [SHIELDED, ENDING] = [1, 2];
const IDLE_TIME = 30_000;

/** Runs a worker file's jobs. A thread starts when there is work for it, and keeps no program alive while it has none. */
export class Threads<Offered extends Jobs> {
  private readonly threads = new Set<Thread>();
  private ending: Promise<unknown> = Promise.resolve();
  private lastId = 0;

  /** @param file Asked for only when a thread starts, since a program's bundle may have no such URL. */
  constructor(
    private readonly file: () => URL,
    private readonly most = 1,
    private readonly resourceLimits: ResourceLimits = {},
  ) {}

  /** Fails with what the job throws, with a `FatalError` if its thread fails, or with an `InterruptedError` at `end`. */
  run<Name extends keyof Offered & string>(
    name: Name,
    input: Parameters<Offered[Name]>[0],
    options: { transfer?: TransferListItem[]; onNews?: Parameters<Offered[Name]>[1] } = {},
  ): Promise<Awaited<ReturnType<Offered[Name]>>> {
    return new Promise((resolve, reject) => {
      const { worker, listeners } = this.leastBusy();
      const id = ++this.lastId;
      worker.postMessage({ id, name, input } satisfies Order, options.transfer);
      if (listeners.size === 0) worker.ref();
      listeners.set(id, { resolve, reject, onNews: options.onNews });
    });
  }

  /** Ends the threads wherever their jobs are, except inside `shielded`. A later job gets a new one. */
  async end(): Promise<void> {
    for (const thread of this.threads) this.endThread(thread);
    await this.ending;
  }

  private leastBusy(): Thread {
    const [best] = [...this.threads].sort((a, b) => a.listeners.size - b.listeners.size);
    const isFull = this.threads.size >= this.most;
    return best && (best.listeners.size === 0 || isFull) ? best : this.start();
  }

  private start(): Thread {
    const state = new Int32Array(new SharedArrayBuffer(4));
    const { resourceLimits } = this;
    // The program's own flags, such as --input-type, may not suit a worker.
    const worker = new Worker(this.file(), { workerData: state, resourceLimits, execArgv: [] });
    const listeners = new Map<number, Listener>();
    const idleTimer = setTimeout(() => listeners.size > 0 || this.endThread(thread), IDLE_TIME);
    const thread = { worker, state, listeners, idleTimer: idleTimer.unref() };
    let failure: unknown = new InterruptedError('the work was stopped');
    worker.on('message', (reply: Reply) => {
      const listener = listeners.get(reply.id);
      if ('news' in reply) return listener?.onNews?.(reply.news as never);
      if ('error' in reply) listener?.reject(received(reply.error));
      else listener?.resolve(reply.result as never);
      listeners.delete(reply.id);
      if (listeners.size > 0 || !this.threads.has(thread)) return;
      worker.unref();
      idleTimer.refresh();
    });
    worker.on('error', (cause) => {
      failure = new FatalError(`a worker thread failed: ${messageOf(cause)}`, { cause });
    });
    worker.on('exit', () => {
      Atomics.store(state, 0, ENDING);
      clearTimeout(idleTimer);
      this.threads.delete(thread);
      for (const { reject } of listeners.values()) reject(failure);
    });
    this.threads.add(thread);
    return thread;
  }

  private endThread(thread: Thread): void {
    const terminate = async (): Promise<unknown> => {
      while (Atomics.or(thread.state, 0, ENDING) & SHIELDED) await sleep(2);
      return thread.worker.terminate();
    };
    this.threads.delete(thread);
    this.ending = Promise.all([this.ending, terminate()]).then(() => {});
  }
}

/** The `state` of this thread, if it is one of ours. */
let ownState: Int32Array | undefined;

/** Makes this thread do the jobs that it is sent. It returns them, for the sake of their type. */
export function offer<Offered extends Jobs>(jobs: Offered): Offered {
  ownState = workerData as Int32Array;
  const reply = (message: Reply): void => parentPort?.postMessage(message);
  async function perform({ id, name, input }: Order): Promise<void> {
    try {
      reply({ id, result: await jobs[name]!(input as never, (news) => reply({ id, news })) });
    } catch (error) {
      reply({ id, error: sent(error) });
    }
  }
  parentPort?.on('message', (order: Order) => void perform(order));
  return jobs;
}

/**
 * Keeps `end` from stopping this thread in the middle of `work`. That would leave half a file, or,
 * inside SQLite, abort the whole program.
 */
export function shielded<Result>(work: () => Result): Result {
  if (!ownState) return work();
  const before = Atomics.compareExchange(ownState, 0, 0, SHIELDED);
  if (before & SHIELDED) return work();
  // Nothing wakes it: the thread is about to be ended.
  if (before === ENDING) Atomics.wait(ownState, 0, ENDING);
  try {
    return work();
  } finally {
    Atomics.and(ownState, 0, ~SHIELDED);
  }
}

const CLASSES = [UsageError, FatalError, PageError, InterruptedError, Error];

/** By itself, an error would cross without its class, and without fields such as `kind`, `code` and `remedy`. */
interface SentError {
  readonly classIndex: number;
  readonly message: string;
  readonly fields: object;
  readonly cause: SentError | undefined;
}

function sent(thrown: unknown): SentError {
  const error = thrown instanceof Error ? thrown : new Error(messageOf(thrown));
  const plain = Object.entries(error).filter(([, value]) => Object(value) !== value);
  return {
    classIndex: CLASSES.findIndex((each) => error instanceof each),
    message: error.message,
    fields: { ...Object.fromEntries(plain), stack: error.stack },
    cause: error.cause === undefined ? undefined : sent(error.cause),
  };
}

function received({ classIndex, message, fields, cause }: SentError): unknown {
  const error = Object.assign(new Error(message, cause && { cause: received(cause) }), fields);
  return Object.setPrototypeOf(error, CLASSES[classIndex]!.prototype);
}
