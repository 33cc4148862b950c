import { Piscina } from 'piscina';
import { UsageError } from '../../errors.js';
import { interruption } from '../../interruption.js';
import { endPool } from '../end-pool.js';
import type { Trained, TrainingJob } from './training-worker.js';

/** Trains on another thread, so that this one is free to see Ctrl-C. */
export async function trainInterruptibly(job: TrainingJob): Promise<Trained> {
  const { signal } = interruption;
  const filename = new URL('training-worker.js', import.meta.url).href;
  const pool = new Piscina<TrainingJob, Trained | string>({
    filename,
    minThreads: 0,
    maxThreads: 1,
  });
  try {
    const result = await pool.run(job, { signal });
    if (typeof result === 'string') throw new UsageError(result);
    return result;
  } finally {
    await endPool(pool);
  }
}
