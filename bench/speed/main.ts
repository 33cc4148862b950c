// Holds the built command to its targets for speed and memory, and exits 1 on a miss.
import * as fs from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { judge } from '../support/judge.js';
import { CLI, WORK } from '../support/measure.js';
import { analysis, audit } from './analysis.js';
import { CONTENDERS } from './contenders.js';
import { latency } from './latency.js';
import { links } from './links.js';
import { APPS, living } from './living.js';
import { parse, type Options } from './options.js';
import { peers } from './peers.js';
import { scale, SCENARIOS } from './scale.js';
import { start } from './start.js';

const USAGE =
  'usage: npm run bench -- [part…] [--site DIR] [--apps PROGRAM] [--runs N] [--slow-runs N] [--only NAME…] [--pages N]';
const PARTS: Record<string, (options: Options) => unknown> = {
  peers,
  living,
  latency,
  analysis,
  audit,
  links,
  scale,
  start,
};

async function main({ parts, ...options }: Options & { parts: string[] }): Promise<void> {
  fs.mkdirSync(join(WORK, 'results'), { recursive: true });
  for (const part of parts) {
    const date = new Date().toISOString();
    const machine = { node: process.version, cores: cpus().length, load: loadavg()[0] };
    console.log(
      `\n## ${part}\n\nNode ${machine.node}, ${machine.cores} cores, load ${machine.load}`,
    );
    try {
      const results = await PARTS[part]!(options);
      const file = join(WORK, 'results', `${part}-${date.replaceAll(':', '')}.json`);
      fs.writeFileSync(
        file,
        JSON.stringify({ date, machine, cli: CLI, options, results }, null, 2),
      );
      console.error(`Kept in ${file}`);
    } catch (error) {
      judge(false, `${part}: ${(error as Error).message}`);
    }
  }
}

try {
  const names = CONTENDERS.map(({ name }) => name);
  await main(
    parse({
      peers: names,
      living: APPS,
      latency: [],
      analysis: [],
      audit: [],
      links: [],
      scale: SCENARIOS,
      start: [],
    }),
  );
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
}
