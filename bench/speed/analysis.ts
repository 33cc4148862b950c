// What the first search and a Markdown export cost, beside the last release; and an audit after a search.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setup } from '../../compat/build-releases.js';
import { folderOf, RELEASES } from '../../compat/releases.js';
import { judge } from '../support/judge.js';
import { CLI, measure, median, type Cost } from '../support/measure.js';
import { served } from './nginx.js';
import type { Options } from './options.js';
import { withScratch } from './scratch.js';
import { manual } from './sites.js';
import { figure, printTable } from './table.js';

const TARGET = 0.8;
const AUDIT_SECONDS = 15;

/** The CPU seconds of the search, and of the export. */
const costOf = (cli: string, site: string): Promise<[number, number]> =>
  withScratch(async (cwd) => {
    const run = async (...args: string[]): Promise<number> =>
      (await measure([process.execPath, cli, ...args], { cwd })).cpuSeconds;
    await served(site, 120, (origin) => run('crawl', `${origin}/index.html`));
    const costs = [
      await run('search', 'socket'),
      await run('export', '--format=markdown', '--to=out'),
    ] as const;
    if (fs.readdirSync(join(cwd, 'out')).length === 0) throw new Error(`${cli} exported nothing`);
    return [...costs];
  });

export async function analysis({ site = manual('python'), runs }: Options): Promise<unknown> {
  setup();
  const release = RELEASES.at(-1)!;
  const builds = [CLI, join(folderOf(release), 'dist/cli.js')].map((cli) => ({
    cli,
    costs: [] as [number, number][],
  }));
  for (let round = 0; round < runs; round++) {
    for (const { cli, costs } of builds) costs.push(await costOf(cli, site));
  }
  const [today = [], before = []] = builds.map(({ costs }) => [
    median(costs.map(([search]) => search)),
    median(costs.map(([, exported]) => exported)),
    median(costs.map(([search, exported]) => search + exported)),
  ]);
  printTable(
    ['CPU seconds', 'First search', 'Markdown export', 'Both'],
    [
      ['Today', ...today.map((cost) => figure(cost, 1))],
      [release, ...before.map((cost) => figure(cost, 1))],
    ],
  );
  const ratio = today[2]! / before[2]!;
  judge(
    ratio <= TARGET,
    `both take ${figure(ratio, 2)} times the CPU of ${release} (target at most ${TARGET})`,
  );
  return builds;
}

export const audit = ({ site = manual('jdk'), runs }: Options): Promise<unknown> =>
  withScratch(async (cwd) => {
    const run = (...args: string[]): Promise<Cost> =>
      measure([process.execPath, CLI, ...args], { cwd, exitCodes: [0, 1], limit: 900 });
    await served(site, 300, (origin) => run('crawl', `${origin}/index.html`, '--assets'));
    const search = await run('search', 'socket');
    const audits: Cost[] = [];
    for (let round = 0; round < runs; round++) audits.push(await run('audit'));
    const seconds = median(audits.map(({ cpuSeconds }) => cpuSeconds));
    console.log(
      `The search took ${figure(search.seconds)} s, and ${figure(search.cpuSeconds)} s of CPU`,
    );
    judge(
      seconds <= AUDIT_SECONDS,
      `the audit takes ${figure(seconds, 1)} s of CPU and ${figure(audits[0]!.megabytes)} MB (target at most ${AUDIT_SECONDS} s)`,
    );
    return { search, audits };
  });
