// The built command beside other crawlers, on one real site.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { execute } from '../support/install.js';
import { judge } from '../support/judge.js';
import { measure, median, type Cost } from '../support/measure.js';
import { CONTENDERS, type Contender, type Ready } from './contenders.js';
import { coverageOf, differences, type Coverage } from './coverage.js';

import { served } from './nginx.js';
import type { Options } from './options.js';
import { withScratch } from './scratch.js';
import { manual } from './sites.js';
import { figure, printTable } from './table.js';

const LIMIT = 900;
const TARGETS = [
  { ours: 'rxcrawl', peer: 'spider-rs', atMost: 1 },
  { ours: 'rxcrawl', peer: 'crawlee', atMost: 1 / 15 },
  { ours: 'rxcrawl', peer: 'scrapy', atMost: 1 / 15 },
  { ours: 'rxcrawl-save', peer: 'wget', atMost: 0.5 },
  { ours: 'rxcrawl-save', peer: 'wget2', atMost: 3 },
];

type Run = Cost & Coverage;
type Entrant = Contender & Ready & { readonly runs: Run[] };

function enter(contender: Contender): Entrant[] {
  try {
    return [{ ...contender, ...contender.prepare(), runs: [] }];
  } catch (error) {
    const [cause] = (error as Error).message.split('\n');
    console.log(`${contender.name} is left out: it needs ${contender.needs}. ${cause}`);
    return [];
  }
}

async function runOnce({ command, exitCodes }: Entrant, site: string): Promise<Run> {
  const [{ seconds, cpuSeconds, megabytes }, hits] = await withScratch((cwd) => {
    // Or the last run's writes would be flushed in this one's time.
    execute('sync', []);
    return served(site, LIMIT + 10, (origin) =>
      measure([...command, `${origin}/index.html`], { cwd, exitCodes, limit: LIMIT }),
    );
  });
  const coverage = coverageOf(hits);
  if (coverage.pages.length === 0) throw new Error('it fetched no page');
  return { seconds, cpuSeconds, megabytes, ...coverage };
}

const middle = ({ runs }: Entrant, of: keyof Cost | 'requests'): number =>
  median(runs.map((run) => run[of]));

const pageCount = ({ runs }: Entrant): number => median(runs.map(({ pages }) => pages.length));

/** Holds every run to the very first. Pages must agree; other files are only reported. */
function verify(entrants: Entrant[]): unknown[] {
  const first = entrants[0]!;
  return entrants.map(({ name, version, command, runs }) => {
    const differing = (kind: 'pages' | 'files'): string[] => [
      ...new Set(runs.flatMap((run) => differences(first.runs[0]![kind], run[kind]))),
    ];
    const [pages, files] = [differing('pages'), differing('files')];
    const finding = `${name}: ${pages.length} pages and ${files.length} other files differ from ${first.name}'s first run`;
    judge(pages.length === 0, finding, [...pages, ...files]);
    const counted = runs.map((run) => ({
      ...run,
      pages: run.pages.length,
      files: run.files.length,
    }));
    return { name, version, command, runs: counted, differences: { pages, files } };
  });
}

function compare(entrants: Entrant[]): void {
  for (const { ours, peer, atMost } of TARGETS) {
    const [us, them] = [ours, peer].map((name) => entrants.find((one) => one.name === name));
    if (!us || !them) continue;
    const [ourPages, theirPages] = [pageCount(us), pageCount(them)];
    if (Math.abs(ourPages - theirPages) > ourPages / 100) {
      judge(false, `no ratio: ${ours} fetched ${ourPages} pages, and ${peer} ${theirPages}`);
      continue;
    }
    const ratio = middle(us, 'seconds') / middle(them, 'seconds');
    const finding =
      atMost < 0.5
        ? `is ${figure(1 / ratio, 1)} times as fast as ${peer} (target at least ${figure(1 / atMost)})`
        : `takes ${figure(ratio, 2)} times ${peer}'s time (target at most ${atMost})`;
    judge(ratio <= atMost, `${ours} ${finding}`);
  }
}

export async function peers({
  site = manual('jdk'),
  runs,
  slowRuns,
  wants,
}: Options): Promise<unknown> {
  if (!fs.existsSync(join(site, 'index.html'))) throw new Error(`${site} has no index.html`);
  const field = new Set(CONTENDERS.filter(({ name }) => wants(name)).flatMap(enter));
  // In turns, so that other load on the machine falls on all.
  for (let round = 1; round <= Math.max(runs, slowRuns); round++) {
    for (const entrant of field) {
      if (round > (entrant.isSlow ? slowRuns : runs)) continue;
      try {
        const run = await runOnce(entrant, site);
        entrant.runs.push(run);
        console.error(`${entrant.name}, run ${round}: ${figure(run.seconds, 2)} s`);
      } catch (error) {
        judge(false, `${entrant.name} is left out: ${(error as Error).message}`);
        field.delete(entrant);
      }
    }
  }
  const entrants = [...field];
  if (entrants.length === 0) throw new Error('no crawler ran');
  printTable(
    ['Crawler', 'Saves', 'Runs', 'Pages', 'Requests', 'Seconds', 'CPU seconds', 'Peak MB'],
    entrants.map((one) => [
      `${one.name} ${one.version}`,
      one.saves ? 'yes' : 'no',
      figure(one.runs.length),
      figure(pageCount(one)),
      figure(middle(one, 'requests')),
      figure(middle(one, 'seconds'), 2),
      figure(middle(one, 'cpuSeconds'), 2),
      figure(middle(one, 'megabytes')),
    ]),
  );
  const results = verify(entrants);
  compare(entrants);
  return results;
}
