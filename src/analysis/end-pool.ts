import type { Piscina } from 'piscina';

/** Stops a pool's threads, and drops the work that they have not finished. */
export function endPool(pool: Pick<Piscina, 'on' | 'destroy'>): Promise<void> {
  // A result that is on its way still arrives, and Piscina reports that as an error which quotes it.
  pool.on('error', () => {});
  return pool.destroy();
}
