import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { needAddress } from './loopback.js';
import { seededRandom } from './random.js';

export interface Chaos {
  readonly cli: string;
  readonly dir: string;
  readonly seed: number;
  readonly hosts: number;
  readonly pagesPerHost: number;
  readonly hostConcurrency: number;
  /** In ms, as are the next two. */
  readonly delay: number;
  readonly timeout: number;
  /** The crawl is killed after this long. */
  readonly limit: number;
  /** The share of answers that are spoilt. */
  readonly faultRate: number;
  /** For each host, how long it is away, in ms, once a third of its pages have been asked for. */
  readonly outages?: readonly number[];
}

interface Line {
  readonly type: string;
  readonly url: string;
  readonly status?: number;
  readonly file?: string;
}

const FAULTS = ['reset', 'stall', 'cut', '503'] as const;

const ATTEMPTS = 3;
/** A server notes a request only when its process gets a turn, which can bring two together. */
const JITTER = 50;

function misbehave(fault: string, response: ServerResponse, body: string): void {
  if (fault === 'reset') return void response.socket?.resetAndDestroy();
  if (fault === '503') return void response.writeHead(503).end('Busy');
  response.writeHead(200, { 'content-type': 'text/html', 'content-length': body.length });
  response.write(body.slice(0, body.length / 2));
  if (fault === 'cut') response.socket?.end();
}

/** Crawls hosts that spoil some answers or go away, and lists each promise that was broken. */
export async function runChaos(chaos: Chaos) {
  const { seed, pagesPerHost, dir } = chaos;
  const faults = { reset: 0, stall: 0, cut: 0, 503: 0 };
  const violations: string[] = [];
  const comebacks: NodeJS.Timeout[] = [];

  // Each page has four parents, so that one that fails for good hides no others.
  const targetsOf = (host: number, page: number): string[] => [
    ...[1, 2, 3 * page + 3].map((step) => urlOf(host, (page + step) % pagesPerHost)),
    urlOf((host + 1) % chaos.hosts, page),
  ];
  const urlOf = (host: number, page: number): string => `${hosts[host]!.origin}/${page}`;
  const bodyOf = (host: number, page: number): string =>
    `<p>${host}/${page} `.repeat(500) +
    targetsOf(host, page)
      .map((url) => `<a href="${url}">on</a>`)
      .join('');

  async function startHost(host: number) {
    const seen = {
      starts: [] as number[],
      peak: 0,
      asked: new Map<string, number>(),
      firstServed: new Map<string, number>(),
    };
    const served = new Set<string>();
    const open = new Set<ServerResponse>();
    let awayUntil = 0;
    /** Even hosts stop listening, and odd ones are behind a gateway that answers 502. */
    function goAway(length: number): void {
      awayUntil = performance.now() + length;
      if (host % 2 === 1) return;
      server.close().closeAllConnections();
      comebacks.push(setTimeout(() => server.listen(port, address), length));
    }
    const server = createServer(({ url: path = '' }, response) => {
      const outage = chaos.outages?.[host];
      if (outage && !awayUntil && seen.asked.size > pagesPerHost / 3) goAway(outage);
      if (performance.now() < awayUntil) return void response.writeHead(502).end();
      seen.starts.push(performance.now());
      open.add(response.on('close', () => open.delete(response)));
      const attempt = (seen.asked.get(path) ?? 0) + 1;
      seen.asked.set(path, attempt);
      // By URL and attempt, so that the order of arrival changes nothing.
      const random = seededRandom(`${seed} ${host} ${path} ${attempt}`);
      const fault = random() < chaos.faultRate ? FAULTS[Math.floor(random() * 4)] : undefined;
      const body = path === '/robots.txt' ? 'User-agent: *\n' : bodyOf(host, Number(path.slice(1)));
      // Counted once the closes that came with this request have been read too.
      setImmediate(() => {
        const live = [...open].filter(({ socket }) => socket?.readable);
        seen.peak = Math.max(seen.peak, live.length);
      });
      const answer = (): void => {
        if (fault) {
          faults[fault]++;
          return misbehave(fault, response, body);
        }
        served.add(path);
        if (!seen.firstServed.has(path)) seen.firstServed.set(path, attempt);
        response.writeHead(200, { 'content-type': 'text/html' }).end(body);
      };
      setTimeout(answer, 2 + random() * 8 * chaos.delay);
    });
    const address = `127.0.0.${host + 1}`;
    await once(server.listen(0, address), 'listening');
    const { port } = server.address() as AddressInfo;
    const origin = `http://${address}:${port}`;
    return { server, origin, seen, served };
  }
  await needAddress(`127.0.0.${chaos.hosts}`);
  const hosts = await Promise.all(Array.from({ length: chaos.hosts }, (_, n) => startHost(n)));

  const seeds = hosts.map((_, host) => urlOf(host, 0));
  const flags = `--format jsonl --host-concurrency ${chaos.hostConcurrency} --delay ${chaos.delay}ms --timeout ${chaos.timeout}ms`;
  const began = performance.now();
  const child = spawn(
    process.execPath,
    [chaos.cli, 'crawl', ...seeds, '--dir', dir, ...flags.split(' ')],
    { timeout: chaos.limit, killSignal: 'SIGKILL' },
  );
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  const seconds = (performance.now() - began) / 1000;
  comebacks.forEach(clearTimeout);
  for (const { server } of hosts) server.close().closeAllConnections();
  if (child.exitCode !== 0) violations.push(`exit ${child.exitCode}: ${stderr}`);

  const lines = stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line) as Line] : []));
  const outcomes = new Map(lines.map((line) => [line.url, line]));
  if (outcomes.size < lines.length) violations.push('a URL has more than one outcome');
  const due = new Set(seeds);
  let saved = 0;
  hosts.forEach(({ origin, seen, served }, host) => {
    for (let page = 0; page < pagesPerHost; page++) {
      const { url, status, file } = outcomes.get(urlOf(host, page)) ?? {};
      const asked = seen.asked.get(`/${page}`) ?? 0;
      // A page that has been given may be asked for again, to see whether its host is there.
      if (asked > ATTEMPTS && (seen.firstServed.get(`/${page}`) ?? asked) > ATTEMPTS) {
        violations.push(`${url} was requested ${asked} times`);
      }
      if (status !== 200) {
        const isExcused =
          chaos.faultRate > 0 && (!url || asked === ATTEMPTS || !served.has('/robots.txt'));
        if (!isExcused) violations.push(`${url} was given up after ${asked} requests`);
        continue;
      }
      saved++;
      for (const target of targetsOf(host, page)) due.add(target);
      const path = join(dir, file ?? 'none');
      if (!existsSync(path) || readFileSync(path, 'utf8') !== bodyOf(host, page)) {
        violations.push(`the file of ${url} is missing or damaged`);
      }
    }
    if (seen.peak > chaos.hostConcurrency) violations.push(`${origin} had ${seen.peak} at once`);
    // How far any run of requests got ahead of one request for each delay.
    let ahead = 0;
    const tooFast = seen.starts.some((start, index) => {
      ahead = Math.max(0, ahead + chaos.delay - (start - (seen.starts[index - 1] ?? -Infinity)));
      return ahead > JITTER;
    });
    if (tooFast) violations.push(`${origin} got requests faster than the delay allows`);
  });
  for (const url of due) if (!outcomes.has(url)) violations.push(`${url} has no outcome`);
  for (const url of outcomes.keys()) if (!due.has(url)) violations.push(`nothing led to ${url}`);
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && !/^(crawl\.db|\.lock)/.test(entry.name),
  );
  if (files.length !== saved) violations.push(`${files.length} files for ${saved} pages`);

  const requests = hosts.reduce((sum, { seen }) => sum + seen.starts.length, 0);
  const peak = Math.max(...hosts.map(({ seen }) => seen.peak));
  return { violations, seconds, outcomes: outcomes.size, saved, requests, faults, peak };
}
