import { InterruptedError } from '../errors.js';
import { interruption } from '../interruption.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** How long a command may stay blocked, as on a reader that has stalled, before it is killed. */
const GRACE = 3000;

const handlers = new Set<() => void>();
let lastResort: NodeJS.Timeout | undefined;

/** Makes Ctrl-C and SIGTERM stop the command. The first removes the listeners, so a second kills it. */
export function listenForSignals(): void {
  const stop = (): void => {
    for (const signal of SIGNALS) process.off(signal, stop);
    if (handlers.size > 0) return handlers.forEach((handler) => handler());
    interruption.abort(new InterruptedError('interrupted; the same command carries on'));
    lastResort = setTimeout(() => process.kill(process.pid, 'SIGINT'), GRACE).unref();
  };
  for (const signal of SIGNALS) process.on(signal, stop);
}

/**
 * Lets a command stop in its own way: a signal calls the handler, and aborts nothing. A signal that
 * has already come calls it at once. Returns a function that removes the handler.
 */
export function onInterrupt(handler: () => void): () => void {
  handlers.add(handler);
  if (interruption.signal.aborted) {
    clearTimeout(lastResort);
    handler();
  }
  return () => handlers.delete(handler);
}
