// Crawls 2,000 pages on 10 loopback hosts with the built command, twice. First a fifth of the requests
// are reset, stalled, cut short or answered 503. Then each host goes away for 5 to 60 s, and every page
// must still be saved. Usage: tsx bench/chaos.ts [SEED]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runChaos } from '../test/support/chaos.js';
import { CLI } from './support/measure.js';

const SCENARIOS = {
  faults: { faultRate: 0.2 },
  outages: { faultRate: 0, outages: [5, 5, 10, 10, 20, 20, 40, 40, 60, 60].map((s) => s * 1000) },
};

for (const [name, scenario] of Object.entries(SCENARIOS)) {
  const dir = mkdtempSync(join(tmpdir(), 'rxcrawl-chaos-'));
  try {
    const { violations, ...figures } = await runChaos({
      cli: CLI,
      dir,
      seed: Number(process.argv[2] ?? 1),
      hosts: 10,
      pagesPerHost: 200,
      hostConcurrency: 3,
      delay: 20,
      timeout: 1000,
      limit: 300_000,
      ...scenario,
    });
    console.log(name, figures);
    console.log([...violations, `${violations.length} violations`].join('\n'));
    if (violations.length > 0) process.exitCode = 1;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
