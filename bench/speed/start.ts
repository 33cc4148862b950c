// `rxcrawl --help` against a bare Node start. Timed directly: a wrapper would flatter the ratio.
import { execute } from '../support/install.js';
import { judge } from '../support/judge.js';
import { CLI, median } from '../support/measure.js';
import type { Options } from './options.js';
import { figure } from './table.js';

function milliseconds(args: string[]): number {
  const begun = performance.now();
  execute(process.execPath, args);
  return performance.now() - begun;
}

export function start({ runs }: Options): unknown {
  const pairs = Array.from({ length: 4 * runs }, () => ({
    bare: milliseconds(['-e', '']),
    help: milliseconds([CLI, '--help']),
  }));
  const bare = median(pairs.map((pair) => pair.bare));
  const help = median(pairs.map((pair) => pair.help));
  console.log(`\nMedians of ${pairs.length} starts each, in turns\n`);
  judge(
    help <= 3 * bare,
    `--help ${figure(help)} ms, node -e '' ${figure(bare)} ms: ${figure(help / bare, 2)} times (target at most 3)`,
  );
  return pairs;
}
