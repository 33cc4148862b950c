// Crawls 2,000 pages on 10 loopback hosts with the built command, while a fifth of the requests are
// reset, stalled, cut short or answered 503. Usage: tsx bench/chaos.ts [SEED]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runChaos } from '../test/support/chaos.js';

const dir = mkdtempSync(join(tmpdir(), 'rxcrawl-chaos-'));
try {
  const { violations, ...figures } = await runChaos({
    cli: process.env.RXCRAWL_CLI ?? fileURLToPath(new URL('../dist/cli.js', import.meta.url)),
    dir,
    seed: Number(process.argv[2] ?? 1),
    hosts: 10,
    pagesPerHost: 200,
    hostConcurrency: 3,
    delay: 20,
    timeout: 1000,
    limit: 300_000,
  });
  console.log(figures);
  console.log([...violations, `${violations.length} violations`].join('\n'));
  process.exitCode = violations.length > 0 ? 1 : 0;
} finally {
  rmSync(dir, { recursive: true, force: true });
}
