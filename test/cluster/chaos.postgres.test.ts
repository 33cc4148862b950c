import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { runClusterChaos } from '../support/cluster-chaos.js';
import { startPostgres } from '../support/postgres.js';
import { scratch } from '../support/scratch.js';

test.each(['crawl', 'recrawl'])(
  'in a %s, a kill, a freeze and a restart lose nothing and hurry no host',
  async (job) => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const { violations, changes } = await runClusterChaos({
      cli: CLI,
      postgres,
      dir: scratch(),
      hosts: 6,
      pagesPerHost: 40,
      latency: 40,
      concurrency: 3,
      delay: 200,
      // On a busy machine, a worker can lose a shorter lock without any fault.
      lockTime: 2000,
      limit: 90_000,
      recrawls: job === 'recrawl',
    });
    expect(Object.values(violations).flat()).toEqual([]);
    expect(changes).toBe(job === 'recrawl' ? 6 * 8 : 0);
  },
);
