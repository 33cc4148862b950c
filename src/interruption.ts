import { setImmediate as nextTurn } from 'node:timers/promises';

/** The command line aborts this on Ctrl-C or SIGTERM, unless the command stops in a way of its own. */
export const interruption = new AbortController();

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
