// Holds the built link checker to its targets on real sites, and exits 1 on a miss.
// Usage: tsx bench/check.ts SITES [ROUNDS], where SITES has the folders python, apache, postgres, jdk.
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import sirv from 'sirv';
import type { CheckedLink } from '../src/index.js';
import { fromNpm } from './support/install.js';
import { judge } from './support/judge.js';
import { CLI, measure, median, type Cost } from './support/measure.js';

const LINKINATOR = '7.6.1';

const run = (args: string[]): Promise<Cost & { stdout: string }> =>
  measure([process.execPath, ...args], { exitCodes: [0, 1], read: text });

async function check(origin: string): Promise<Cost & { links: CheckedLink[] }> {
  const ran = await run([CLI, 'check', `${origin}/index.html`, '--no-external', '--format=json']);
  return { ...ran, links: (JSON.parse(ran.stdout) as { links: CheckedLink[] }).links };
}

/** Serves a folder on loopback, and keeps the URLs that it answered with 404. */
async function serving(
  dir: string,
  use: (origin: string, notFound: ReadonlySet<string>) => Promise<void>,
): Promise<void> {
  const notFound = new Set<string>();
  const files = sirv(dir, { dev: true, extensions: ['html'] });
  const server = createServer((request, response) =>
    files(request, response, () => {
      notFound.add(`http://${request.headers.host}${request.url}`);
      response.writeHead(404).end();
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, notFound);
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

const differences = (expected: string[], found: string[]): string[] => [
  ...expected.filter((one) => !found.includes(one)).map((one) => `not reported: ${one}`),
  ...found.filter((one) => !expected.includes(one)).map((one) => `false alarm: ${one}`),
];

const exact404s = (sites: string, name: string): Promise<void> =>
  serving(join(sites, name), async (origin, notFound) => {
    const { links } = await check(origin);
    const reported = links.filter(({ status }) => status === 404).map(({ url }) => url);
    // The checker asks for these two of its own accord.
    const seen = [...notFound].filter((url) => !/\/(robots\.txt|rxcrawl-probe-[^/]*)$/.test(url));
    const wrong = differences(seen, reported);
    const finding = `${name}: ${reported.length} of ${links.length} URLs reported as 404; the server answered ${seen.length}`;
    judge(wrong.length === 0 && seen.length > 0, finding, wrong);
  });

/** Each fault as markup, and the URL that it breaks. */
const FAULTS: ((n: number, page: string) => [markup: string, target: string])[] = [
  (n) => [`<a href="gone-${n}.html">gone</a>`, `gone-${n}.html`],
  (n) => [`<img src="gone-${n}.png" alt="">`, `gone-${n}.png`],
  (n) => [`<img srcset="gone-${n}.webp 2x" alt="">`, `gone-${n}.webp`],
  (n) => [`<a href="index.html#gone-${n}">gone</a>`, `index.html#gone-${n}`],
  (n, page) => [`<a href="#gone-${n}">gone</a>`, `${page}#gone-${n}`],
];

async function plantedFaults(sites: string): Promise<void> {
  const copy = fs.mkdtempSync(join(tmpdir(), 'rxcrawl-planted-'));
  const breakage = async (origin: string): Promise<string[]> =>
    (await check(origin)).links
      .filter(({ verdict }) => verdict === 'broken')
      .flatMap(({ url, referrers }) => referrers.map((at) => `${url} at ${at.url}:${at.line}`));
  try {
    fs.cpSync(join(sites, 'postgres'), copy, { recursive: true, dereference: true });
    await serving(copy, async (origin) => {
      const before = await breakage(origin);
      const pages = fs.readdirSync(copy).filter((name) => name.endsWith('.html'));
      const planted = Array.from({ length: 50 }, (_, n) => {
        const page = pages.sort()[Math.floor((n * pages.length) / 50)]!;
        const [markup, target] = FAULTS[n % FAULTS.length]!(n, page);
        const html = fs.readFileSync(join(copy, page), 'utf8');
        const head = html.slice(0, html.lastIndexOf('</body>'));
        fs.writeFileSync(join(copy, page), head + markup + html.slice(head.length));
        return `${origin}/${target} at ${origin}/${page}:${head.split('\n').length}`;
      });
      const after = await breakage(origin);
      const found = planted.filter((fault) => after.includes(fault)).length;
      const wrong = differences([...before, ...planted], after);
      const finding = `postgres: ${found} of 50 planted faults found with page and line; ${wrong.length} differences`;
      judge(wrong.length === 0, finding, wrong);
    });
  } finally {
    fs.rmSync(copy, { recursive: true, force: true });
  }
}

function installLinkinator(): string {
  const dir = fromNpm(`linkinator-${LINKINATOR}`, [`linkinator@${LINKINATOR}`]);
  return join(dir, 'node_modules/linkinator/build/src/cli.js');
}

const race = (sites: string, rounds: number): Promise<void> =>
  serving(join(sites, 'python'), async (origin) => {
    const elsewhere = `^(?!${origin.replaceAll('.', '\\.')}/)`;
    const flags = ['--recurse', '--check-fragments', '--check-css', '--skip', elsewhere];
    const rival = [installLinkinator(), `${origin}/`, ...flags, '--format', 'json'];
    const times: [number[], number[]] = [[], []];
    // In turns, so that other load on the machine falls on both.
    for (let round = 0; round < rounds; round++) {
      times[0].push((await check(origin)).seconds);
      const { seconds, stdout } = await run(rival);
      if (!stdout.includes('"links"')) throw new Error('linkinator gave no report');
      times[1].push(seconds);
    }
    const [ours, theirs] = [median(times[0]), median(times[1])];
    const finding = `python: ${ours.toFixed(1)} s, linkinator ${theirs.toFixed(1)} s: ${(theirs / ours).toFixed(1)} times as fast (target 3)`;
    const runs = times.map((some) => some.map((time) => time.toFixed(1)).join(' '));
    judge(theirs >= 3 * ours, finding, [`runs: ${runs.join(' against ')}`]);
  });

const memory = (sites: string): Promise<void> =>
  serving(join(sites, 'jdk'), async (origin) => {
    const { links, seconds, megabytes } = await check(origin);
    const finding = `jdk: ${links.length} URLs in ${seconds.toFixed(1)} s, peak ${megabytes.toFixed(0)} MB (target 500)`;
    judge(megabytes > 0 && megabytes < 500 && links.length > 10_000, finding);
  });

const [sites, rounds = '3'] = process.argv.slice(2);
if (sites && Number(rounds) >= 1) {
  console.log(`Node ${process.version}, ${cpus().length} cores, load ${loadavg()[0]}`);
  await exact404s(sites, 'python');
  await exact404s(sites, 'apache');
  await plantedFaults(sites);
  await memory(sites);
  await race(sites, Number(rounds));
} else {
  console.error('usage: tsx bench/check.ts SITES [ROUNDS]');
  process.exitCode = 2;
}
