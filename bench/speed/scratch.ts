import * as fs from 'node:fs';
import { join } from 'node:path';
import { WORK } from '../support/measure.js';

/** Lends an empty folder. It is on the project's disk, since /tmp may be in memory. */
export async function withScratch<T>(use: (dir: string) => Promise<T>): Promise<T> {
  fs.mkdirSync(WORK, { recursive: true });
  const dir = fs.mkdtempSync(join(WORK, 'run-'));
  try {
    return await use(dir);
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}
