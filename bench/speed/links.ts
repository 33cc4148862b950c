// `check` on a folder, beside lychee.
import { join } from 'node:path';
import { fromCondaForge } from '../support/install.js';
import { judge } from '../support/judge.js';
import { measure, median, RXCRAWL } from '../support/measure.js';
import type { Options } from './options.js';
import { manual } from './sites.js';
import { figure } from './table.js';

const LYCHEE = '0.23.0';
const TARGET = 1.7;

export async function links({ site = manual('postgres'), runs }: Options): Promise<unknown> {
  const lychee = [
    join(fromCondaForge('lychee', LYCHEE), 'bin/lychee'),
    '--offline',
    '--include-fragments',
    '--no-progress',
  ];
  const pairs: { ours: number; theirs: number }[] = [];
  for (let round = 0; round < runs; round++) {
    // Each has an exit code of its own for a broken link.
    const ours = await measure([...RXCRAWL, 'check', '--no-external', site], { exitCodes: [0, 1] });
    const theirs = await measure([...lychee, site], { exitCodes: [0, 2] });
    pairs.push({ ours: ours.seconds, theirs: theirs.seconds });
  }
  const [ours, theirs] = [
    median(pairs.map((pair) => pair.ours)),
    median(pairs.map((pair) => pair.theirs)),
  ];
  judge(
    ours <= TARGET * theirs,
    `check ${figure(ours, 2)} s, lychee ${LYCHEE} ${figure(theirs, 2)} s: ${figure(ours / theirs, 2)} times (target at most ${TARGET})`,
  );
  return pairs;
}
