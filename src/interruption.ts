import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';

const signals = new AsyncLocalStorage<AbortSignal>();
const NEVER = new AbortController().signal;

/** Runs some work, with a signal that stops it at any checkpoint, however deep. */
export const withInterruption = <T>(signal: AbortSignal, work: () => T): T =>
  signals.run(signal, work);

export const interruption = {
  /** The signal of the work that is running. */
  get signal(): AbortSignal {
    return signals.getStore() ?? NEVER;
  },
};

const TURN_EVERY = 20;
let lastTurn = 0;

/** Throws if the user has interrupted. A signal is seen only when the event loop gets a turn. */
export async function checkpoint(): Promise<void> {
  if (performance.now() - lastTurn > TURN_EVERY) {
    await nextTurn();
    lastTurn = performance.now();
  }
  interruption.signal.throwIfAborted();
}

export async function* interruptible<T>(items: Iterable<T> | AsyncIterable<T>): AsyncGenerator<T> {
  for await (const item of items) {
    await checkpoint();
    yield item;
  }
}

/** A long computation, which yields wherever it may be interrupted. */
export type Steps<Result = void> = Generator<undefined, Result>;

export async function runInterruptibly<Result>(steps: Steps<Result>): Promise<Result> {
  for (; ; await checkpoint()) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
