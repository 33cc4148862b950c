// How many requests each crawler spends on real applications, and how many of their real pages it finds.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { execute } from '../support/install.js';
import { judge } from '../support/judge.js';
import { env, RXCRAWL, WORK } from '../support/measure.js';
import { CONTENDERS } from './contenders.js';
import type { Options } from './options.js';
import { withScratch } from './scratch.js';
import { figure, printTable } from './table.js';

/** A crawler that has not ended by then is stopped. */
const CAP = { requests: 3000, seconds: 300 };
const MOST_REQUESTS = { mediawiki: 280, wordpress: 110, listing: 110, cgit: 700 };
export const APPS = Object.keys(MOST_REQUESTS) as (keyof typeof MOST_REQUESTS)[];

const peer = (name: string) => (): readonly string[] =>
  CONTENDERS.find((one) => one.name === name)!.prepare().command;

const CRAWLERS: Record<string, (app: string) => readonly string[]> = {
  // cgit marks every page `nofollow`, which Scrapy and Crawlee ignore by default.
  rxcrawl: (app) => [...RXCRAWL, 'crawl', ...(app === 'cgit' ? ['--no-robots-meta'] : [])],
  wget: () => ['wget', '--no-config', '--quiet', '--recursive', '--no-hsts'],
  scrapy: peer('scrapy'),
  crawlee: peer('crawlee'),
};

interface Result {
  readonly requests: number;
  readonly pages: number;
  readonly hasEnded: boolean;
}

const linesOf = (file: string): string[] =>
  fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);

async function stop(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (child.kill(signal)) await once(child, 'exit');
}

async function runOnce([program, ...args]: readonly string[], dir: string): Promise<Result> {
  const log = join(dir, 'requests.log');
  fs.writeFileSync(log, '');
  const hasEnded = await withScratch(async (cwd) => {
    const setting = { cwd, env: { ...env, AT_DEFAULTS: '1' }, stdio: 'ignore' } as const;
    const child = spawn(program!, args, setting);
    const deadline = performance.now() + CAP.seconds * 1000;
    while (child.exitCode === null && performance.now() < deadline) {
      if (linesOf(log).length >= CAP.requests) break;
      await setTimeout(100);
    }
    const isOver = child.exitCode !== null;
    await stop(child, 'SIGKILL');
    return isOver;
  });
  const asked = linesOf(log).map((line) => line.split(' ')[1]);
  const real = linesOf(join(dir, 'pages.txt')).map((line) => line.split('\t')[0]);
  const pages = real.filter((path) => asked.includes(path)).length;
  return { requests: asked.length, pages, hasEnded };
}

/**
 * `apps` is a program that installs each application with `DIR NAME`, and serves it with `--serve DIR NAME`.
 * It prints the seed, logs requests to DIR/NAME/requests.log, and lists the real pages in DIR/NAME/pages.txt.
 */
export async function living({ apps, wants }: Options): Promise<unknown> {
  if (!apps) throw new Error('it needs --apps PROGRAM, which installs and serves the applications');
  const root = process.env.RXCRAWL_APPS ?? join(WORK, 'apps');
  const results: Record<string, Result[]> = {};
  for (const app of APPS.filter(wants)) {
    execute(apps, [root, app]);
    const server = spawn(apps, ['--serve', root, app], { stdio: ['ignore', 'pipe', 'inherit'] });
    try {
      const [seed] = (await once(createInterface(server.stdout), 'line')) as [string];
      results[app] = [];
      for (const command of Object.values(CRAWLERS))
        results[app].push(await runOnce([...command(app), seed], join(root, app)));
    } finally {
      await stop(server, 'SIGTERM');
    }
    const { requests, pages, hasEnded } = results[app][0]!;
    const real = linesOf(join(root, app, 'pages.txt')).length;
    judge(
      hasEnded && pages === real && requests <= MOST_REQUESTS[app],
      `${app}: ${pages} of ${real} real pages in ${requests} requests (target at most ${MOST_REQUESTS[app]})`,
    );
  }
  const cell = ({ requests, pages, hasEnded }: Result): string =>
    `${pages} in ${figure(requests)}${hasEnded ? '' : ', stopped'}`;
  printTable(
    ['Real pages in requests', ...Object.keys(CRAWLERS)],
    Object.entries(results).map(([app, row]) => [app, ...row.map(cell)]),
  );
  return results;
}
