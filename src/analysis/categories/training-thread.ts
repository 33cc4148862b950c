import { interruption } from '../../interruption.js';
import { Threads } from '../../threads.js';
import type { jobs, Trained, TrainingJob } from './training-worker.js';

/** Trains on another thread, so that this one is free to see Ctrl-C. */
export async function trainInterruptibly(job: TrainingJob): Promise<Trained> {
  const { signal } = interruption;
  const thread = new Threads<typeof jobs>(() => new URL('training-worker.js', import.meta.url));
  signal.throwIfAborted();
  signal.addEventListener('abort', () => void thread.end());
  return thread.run('train', job).finally(() => thread.end());
}
