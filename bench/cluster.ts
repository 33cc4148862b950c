// The built command as a cluster, on a throw-away PostgreSQL: under faults, how it scales, far from
// the database, and what a page costs the database.
// Usage: npm run bench:cluster -- [faults] [recrawl-faults] [scale] [distance] [limit] [recrawl] [cost [FOLDER]]
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import sirv from 'sirv';
import { runClusterChaos } from '../test/support/cluster-chaos.js';
import { launch, startWeb, type WebShape } from '../test/support/cluster.js';
import { startPostgres, type Postgres } from '../test/support/postgres.js';
import { figure, printTable } from './speed/table.js';
import { farAway } from './support/far-away.js';
import { judge } from './support/judge.js';

const cli = process.env.RXCRAWL_CLI ?? fileURLToPath(new URL('../dist/cli.js', import.meta.url));
/** Each process is killed after this long. */
const killAfter = 240_000;

async function faults(postgres: Postgres, recrawls: boolean): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), 'rxcrawl-cluster-'));
  const shape = { hosts: 60, pagesPerHost: 40, latency: 50, concurrency: 8, delay: 250, recrawls };
  try {
    const run = await runClusterChaos({
      ...shape,
      cli,
      postgres,
      dir,
      lockTime: 2000,
      limit: killAfter,
    });
    const { violations } = run;
    const findings = {
      faults: `a kill, a freeze and a restart, in a ${recrawls ? 'recrawl' : 'crawl'} of ${figure(run.seconds, 1)} s`,
      exits: 'the survivors exit 0',
      pages: `${figure(run.urls)} URLs with their links and bodies, and ${run.changes} changes, equal a one-machine crawl's`,
      repeats: `${run.repeats} pages were fetched again, all in flight at a fault`,
      delays: `with a delay of ${shape.delay} ms, the least gap at a host was ${figure(run.leastGap)} ms`,
    };
    for (const [name, found] of Object.entries(violations)) {
      judge(found.length === 0, findings[name as keyof typeof findings], found);
    }
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Runs workers to the end, and returns how many pages they fetched. */
async function crawl(url: string, workers: number, args: string[], job = 'crawl'): Promise<number> {
  const all = [job, ...args, '--cluster', url, '--format', 'jsonl'];
  const ends = await Promise.all(
    Array.from({ length: workers }, () => launch(cli, all, killAfter).done),
  );
  const failed = ends.find(({ code }) => code !== 0);
  if (failed) throw new Error(`a worker ended with ${failed.code}: ${failed.stderr}`);
  return ends.reduce((sum, { stdout }) => sum + stdout.split('"type":"fetched"').length - 1, 0);
}

/** Distinct pages a second, in a fixed time from the first request, with more always to do. */
async function rateOf(
  url: string,
  workers: number,
  shape: WebShape,
  span: number,
  flags: string[],
): Promise<number> {
  const web = await startWeb(shape);
  const own = ['--name', randomUUID(), '--max-time', `${span + 5000}ms`];
  const isRecrawl = flags.includes('--all');
  // As many slots as there are places at the hosts, so that the first crawl is soon done.
  if (isRecrawl) await crawl(url, 2, [...web.seeds, ...own.slice(0, 2), '-c', '240']);
  web.requests.length = 0;
  web.edit();
  const args = [...(isRecrawl ? [] : web.seeds), ...own, ...flags];
  await crawl(url, workers, args, isRecrawl ? 'recrawl' : 'crawl').finally(web.close);
  const end = web.requests[0]!.at + span;
  const answered = web.requests.filter(({ answeredAt }) => answeredAt <= end);
  const pages = new Set(answered.map(({ url }) => url).filter((url) => /\d$/.test(url)));
  return (1000 * pages.size) / span;
}

const load = (): string => `load average ${figure(loadavg()[0]!, 1)}`;

async function scale({ url }: Postgres): Promise<void> {
  const shape = { hosts: 30, pagesPerHost: 1000, latency: 500 };
  const one = await rateOf(url, 1, shape, 20_000, ['-c', '8']);
  const four = await rateOf(url, 4, shape, 20_000, ['-c', '8']);
  const both = `${figure(four, 1)} pages/s against ${figure(one, 1)} (${load()})`;
  judge(four >= 3.4 * one, `4 workers are ${figure(four / one, 2)} times as fast as 1: ${both}`);
}

/** The share that workers keep of the ideal rate, at which every slot always awaits a page. */
async function shareFromAfar(
  url: string,
  workers: number,
  flags: string[] = [],
  isTagged = false,
): Promise<[share: number, finding: string]> {
  const [shape, slots] = [
    { hosts: 60, pagesPerHost: flags.includes('--all') ? 250 : 1000, latency: 250, isTagged },
    16,
  ];
  const far = await farAway(url, 20);
  const rate = await rateOf(far.url, workers, shape, 30_000, ['-c', `${slots}`, ...flags]).finally(
    far.close,
  );
  const share = rate / ((workers * slots * 1000) / shape.latency);
  const found = `${figure(100 * share, 1)}% of the ideal rate: ${figure(rate, 1)} pages/s (${load()})`;
  return [share, `20 ms from the database, ${workers} × -c ${slots} keep ${found}`];
}

async function distance({ url }: Postgres): Promise<void> {
  for (const [workers, target] of [
    [1, 0.85],
    [6, 0.85],
  ] as const) {
    const [share, finding] = await shareFromAfar(url, workers);
    judge(share >= target, `${finding}; the target is ${100 * target}%`);
  }
}

async function limit({ url }: Postgres): Promise<void> {
  const [share, finding] = await shareFromAfar(url, 6, ['--max-pages', '1000000']);
  judge(share >= 0.8, `With --max-pages, ${finding}; the target is 80%`);
}

async function recrawl({ url }: Postgres): Promise<void> {
  for (const isTagged of [true, false]) {
    const [share, finding] = await shareFromAfar(url, 6, ['--all'], isTagged);
    judge(
      share >= 0.85,
      `In a recrawl ${isTagged ? 'with' : 'without'} ETags, ${finding}; the target is 85%`,
    );
  }
}

/** In ms, of the server and all its processes, living or ended. Linux only. */
function cpuTime({ data }: Postgres): number {
  const [server] = readFileSync(join(data, 'postmaster.pid'), 'utf8').split('\n');
  const tick = 1000 / Number(execFileSync('getconf', ['CLK_TCK']));
  let ticks = 0;
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ');
      if (pid !== server && fields[1] !== server) continue;
      for (const field of fields.slice(11, 15)) ticks += Number(field);
    } catch {
      // It has ended meanwhile.
    }
  }
  return ticks * tick;
}

async function usage(postgres: Postgres): Promise<number[]> {
  // A connection's figures are counted once it has ended.
  await sleep(1000);
  const client = new pg.Client(postgres.url);
  await client.connect();
  await client.query('CHECKPOINT');
  const { rows } = await client.query<string[]>({
    rowMode: 'array',
    text: `SELECT xact_commit + xact_rollback, pg_snapshot_xmax(pg_current_snapshot()),
        pg_current_wal_lsn() - '0/0', pg_database_size(datname)
      FROM pg_stat_database WHERE datname = current_database()`,
  });
  await client.end();
  return [cpuTime(postgres), ...rows[0]!.map(Number)];
}

/** Serves a folder of real pages as several hosts. */
async function serveFolder(folder: string, hosts: number) {
  const files = sirv(folder);
  const servers = Array.from({ length: hosts }, (_, n) =>
    createServer(files).listen(0, `127.0.0.${n + 1}`),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return {
    seeds: servers
      .map((server) => server.address() as AddressInfo)
      .map(({ address, port }) => `http://${address}:${port}/index.html`),
    close: () => servers.forEach((server) => server.close().closeAllConnections()),
  };
}

async function cost(postgres: Postgres, folder: string | undefined): Promise<void> {
  const small = (pagesPerHost: number) => () => startWeb({ hosts: 30, pagesPerHost, latency: 20 });
  const cases = [
    { name: 'Small pages', start: small(200), flags: [] },
    { name: 'Small pages, `--delay 1s`', start: small(20), flags: ['--delay', '1s'] },
    ...(folder ? [{ name: folder, start: () => serveFolder(folder, 4), flags: [] }] : []),
  ];
  const rows: string[][] = [];
  for (const [n, { name, start, flags }] of cases.entries()) {
    const web = await start();
    const args = [...web.seeds, ...flags, '--name', `cost-${n}`];
    // Makes the tables, which is no cost of a page.
    await crawl(postgres.url, 1, [...args, '--name', `empty-${n}`, '--max-pages', '0']);
    const before = await usage(postgres);
    const pages = await crawl(postgres.url, 2, args).finally(web.close);
    const [cpu = 0, all = 0, writing = 0, wal = 0, tables = 0] = (await usage(postgres)).map(
      (value, column) => (value - before[column]!) / pages,
    );
    const sizes = [wal, tables].map((bytes) => `${figure(bytes / 1000, 1)} kB`);
    const transactions = `${figure(all, 2)} (${figure(writing, 2)})`;
    rows.push([name, figure(pages), `${figure(cpu, 2)} ms`, transactions, ...sizes]);
  }
  printTable(['A page of', 'Pages', 'Server CPU', 'Transactions (writing)', 'WAL', 'Tables'], rows);
}

const PARTS = {
  faults: (postgres: Postgres) => faults(postgres, false),
  'recrawl-faults': (postgres: Postgres) => faults(postgres, true),
  scale,
  distance,
  limit,
  recrawl,
  cost,
};
const words = process.argv.slice(2);
const named = Object.entries(PARTS).filter(([name]) => words.includes(name));
const [folder, ...others] = words.filter((word) => !(word in PARTS));
if (others.length > 0 || (folder !== undefined && !existsSync(join(folder, 'index.html')))) {
  console.error(
    `Name any of ${Object.keys(PARTS).join(', ')}, and for cost a folder with an index.html`,
  );
  process.exit(2);
}
for (const [, part] of named.length > 0 ? named : Object.entries(PARTS)) {
  const postgres = await startPostgres({ durable: true });
  await part(postgres, folder).finally(() => postgres.stop());
}
