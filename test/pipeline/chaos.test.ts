import { expect, it } from 'vitest';
import { runChaos } from '../support/chaos.js';
import { CLI } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

it('gives each URL one outcome and a whole file, and keeps its manners, amid faults', async () => {
  const run = await runChaos({
    cli: CLI,
    dir: scratch(),
    seed: 2,
    hosts: 4,
    pagesPerHost: 15,
    hostConcurrency: 2,
    delay: 10,
    timeout: 700,
    limit: 50_000,
    faultRate: 0.2,
  });
  expect(run.violations).toEqual([]);
  expect(run.outcomes).toBe(60);
  expect(Object.values(run.faults)).not.toContain(0);
});
