// Crawls and checks 2,000 hosts with the built command, while a tenth of their names take 10 s to
// fail. getaddrinfo is replaced, so no query leaves the machine. Needs Linux and cc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { deadNames } from '../test/support/dead-names.js';
import { judge } from './support/judge.js';
import { CLI } from './support/measure.js';

const HOSTS = 2000;
const ROUNDS = 5;
const LIMIT_MS = 120_000;

const dir = mkdtempSync(join(tmpdir(), 'rxcrawl-names-'));
const env = { ...process.env, ...deadNames(dir, 10_000), no_proxy: '*' };
const server = createServer(({ url }, response) => {
  response.writeHead(url === '/' ? 200 : 404, { 'content-type': 'text/html' }).end('<p>Hello');
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = server.address() as AddressInfo;
const all = Array.from(
  { length: HOSTS },
  (_, n) => `http://${n % 10 ? 'live' : 'dead'}-${n}.test:${port}/`,
);
const isLive = (url: string): boolean => url.includes('//live-');
const live = all.filter(isLive);

function start(urls: string[], ...args: string[]) {
  const cwd = mkdtempSync(join(dir, 'run-'));
  writeFileSync(join(cwd, 'seeds.txt'), urls.join('\n'));
  return spawn(process.execPath, [CLI, ...args, '--input', 'seeds.txt'], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: LIMIT_MS,
    killSignal: 'SIGKILL',
  });
}

/** Seconds from the start until every live page is in; Infinity if one fails or never comes. */
async function crawlTime(urls: string[]): Promise<number> {
  const began = performance.now();
  const child = start(urls, 'crawl', '--format', 'jsonl');
  const exited = once(child, 'exit');
  let left = live.length;
  for await (const line of createInterface(child.stdout)) {
    const { url, status } = JSON.parse(line) as { url: string; status?: number };
    if (isLive(url) && status === 200 && --left === 0) break;
  }
  const seconds = (performance.now() - began) / 1000;
  child.kill('SIGKILL');
  await exited;
  return left === 0 ? seconds : Infinity;
}

const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1]!;
const listed = (times: number[]): string => times.map((time) => time.toFixed(1)).join(', ');

try {
  const alone: number[] = [];
  const mixed: number[] = [];
  while (mixed.length < ROUNDS && !mixed.includes(Infinity)) {
    alone.push(await crawlTime(live));
    mixed.push(await crawlTime(all));
  }
  const ratio = median(mixed) / median(alone);
  judge(
    ratio <= 1.5 && Math.max(...alone, ...mixed) < Infinity,
    `among dead names, the live hosts take ${ratio.toFixed(2)} times as long (at most 1.5)`,
    [`alone: ${listed(alone)} s`, `among dead names: ${listed(mixed)} s`],
  );

  const report = await text(start(all, 'check', '--format', 'json').stdout);
  const { links = [] } = JSON.parse(report || '{}') as {
    links?: { url: string; verdict: string }[];
  };
  const passed = links.filter(({ verdict }) => verdict === 'ok').map(({ url }) => url);
  judge(
    passed.length === live.length && passed.every(isLive),
    `check passes ${passed.length} hosts: the ${live.length} live ones, and no other`,
  );
} finally {
  server.closeAllConnections();
  server.close();
  rmSync(dir, { recursive: true, force: true });
}
