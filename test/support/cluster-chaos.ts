import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readFolder } from '../../src/store/folder.js';
import { launch, startWeb, type Request, type WebShape } from './cluster.js';
import type { Postgres } from './postgres.js';

export interface ClusterChaos extends WebShape {
  readonly cli: string;
  readonly postgres: Postgres;
  /** An empty folder. */
  readonly dir: string;
  /** Of each worker. */
  readonly concurrency: number;
  /** In ms, as are the next two. */
  readonly delay: number;
  readonly lockTime: number;
  /** Each process is killed after this long. */
  readonly limit: number;
  /** The faults strike a recrawl, after a crawl without any and an edit of the site. */
  readonly recrawls?: boolean;
}

interface Fault {
  readonly name: string;
  readonly victims: readonly string[];
  readonly from: number;
  readonly to: number;
}

/** A page is in flight until it is committed, which on a busy machine may be this long after its answer. */
const COMMIT_TIME = 1000;

/** Every URL of a crawl folder, with its outcome, its links and its saved body. */
export function contentsOf(dir: string): string[] {
  const sql = `SELECT url, state, status, reason, file,
      (SELECT group_concat(target, ' ' ORDER BY target) FROM links WHERE source_id = urls.id) AS links
    FROM urls ORDER BY url`;
  return readFolder(dir, (db) => db.all<{ file: string | null }>(sql)).map((row) =>
    JSON.stringify({ ...row, body: row.file && readFileSync(join(dir, row.file), 'latin1') }),
  );
}

/** What `changes --format jsonl` has printed, without ids and times. */
export const changesIn = ({ stdout }: { stdout: string }): string[] =>
  stdout
    .replace(/"(id|at)":"[^"]*",/g, '')
    .split('\n')
    .filter(Boolean)
    .sort();

/** Three workers crawl while one is killed, one is frozen and thawed, and PostgreSQL is restarted. */
export async function runClusterChaos(chaos: ClusterChaos) {
  const { cli, postgres, dir, limit } = chaos;
  const web = await startWeb(chaos);
  const place = ['--cluster', postgres.url, '--name', 'chaos'];
  const flags = `--format jsonl -c ${chaos.concurrency} --delay ${chaos.delay}ms --lock-time ${chaos.lockTime}ms`;
  const [pulled, alone] = [join(dir, 'pulled'), join(dir, 'alone')];
  const pull = () => launch(cli, ['pull', ...place, '--dir', pulled], limit).done;
  const names = ['a', 'b', 'c'];
  const isRecrawl = !!chaos.recrawls;
  const job = isRecrawl ? ['recrawl', '--all'] : ['crawl', ...web.seeds];
  for (const where of isRecrawl ? [place, ['--dir', alone]] : [])
    await launch(cli, ['crawl', ...web.seeds, '-c', '64', ...where], limit).done;
  web.requests.length = 0;
  web.edit();
  const workers = names.map((name) =>
    launch(cli, [...job, ...place, ...flags.split(' '), `--header=X-Worker:${name}`], limit),
  );
  try {
    const began = performance.now();
    let isOver = false;
    const ends = Promise.all(workers.map(({ done }) => done)).finally(() => (isOver = true));

    const faults: Fault[] = [];
    const total = chaos.hosts * chaos.pagesPerHost;
    /** Strikes once this share of the pages is asked for, while a request is open. */
    async function strike(name: string, share: number, act: (victim: number) => unknown) {
      const spared = faults[0]?.victims[0];
      const open = (): Request | undefined =>
        web.requests.findLast((each) => each.answeredAt === Infinity && each.worker !== spared);
      while (web.requests.length < share * total || !open()) {
        if (isOver) return;
        await sleep(5);
      }
      const [from, victim] = [performance.now(), open()!.worker];
      await act(names.indexOf(victim));
      const victims = name === 'restart' ? names : [victim];
      // A worker goes on for as long as its lock may hold, and only then drops what it has in hand.
      const to = Math.max(performance.now(), from + chaos.lockTime);
      faults.push({ name, victims, from, to });
    }
    await strike('kill', 0.2, (victim) => workers[victim]!.child.kill('SIGKILL'));
    // The last pull adds to one that was made while the crawl ran, and that the restart may have cut.
    const earlyPull = pull();
    await strike('freeze', 0.3, async (victim) => {
      const { child } = workers[victim]!;
      const name = names[victim];
      const hostOf = ({ url }: Request): string => new URL(url).host;
      const held = hostOf(web.requests.findLast(({ worker }) => worker === name)!);
      const since = web.requests.length;
      child.kill('SIGSTOP');
      // Until its lock is over, and if the host has pages left, until another worker has taken it.
      await sleep(1.5 * chaos.lockTime);
      const isTaken = (): boolean =>
        web.requests.slice(since).some((each) => each.worker !== name && hostOf(each) === held);
      for (let waited = 0; waited < 3 * chaos.lockTime && !isTaken(); waited += 20) await sleep(20);
      child.kill('SIGCONT');
    });
    await sleep(chaos.lockTime / 4);
    await strike('restart', 0.6, () => postgres.restart());
    const ended = await ends;
    const seconds = (performance.now() - began) / 1000;
    const requests = web.requests.splice(0);

    const others = await Promise.all([
      earlyPull.then(pull),
      launch(cli, [...job, '-c', '64', '--dir', alone], limit).done,
    ]);
    if (others.some(({ code }) => code !== 0)) {
      throw new Error([...ended, ...others].map(({ stderr }) => stderr).join(''));
    }
    const exits = ended
      .filter((_, n) => names[n] !== faults[0]?.victims[0])
      .filter(({ code }) => code !== 0)
      .map(({ code, stderr }) => `exit ${code}: ${stderr}`);

    const [ours, theirs] = await Promise.all(
      [pulled, alone].map((each) =>
        launch(cli, ['changes', '--format', 'jsonl', '--dir', each], limit).done.then(changesIn),
      ),
    );
    const [got, wanted] = [
      new Set([...contentsOf(pulled), ...ours!]),
      new Set([...contentsOf(alone), ...theirs!]),
    ];
    const lines = ended.flatMap(({ stdout }) => stdout.split('\n').slice(0, -1));
    const reported = lines.map((line) => (JSON.parse(line) as { url: string }).url).toSorted();
    const repeats = repeatsOf(requests);
    const gaps = web.origins.flatMap((origin) => gapsAt(origin, requests));
    return {
      seconds,
      urls: wanted.size - theirs!.length,
      changes: ours!.length,
      repeats: repeats.length,
      leastGap: Math.min(...gaps.map(({ gap }) => gap)),
      violations: {
        faults: faults.length < 3 ? [`the crawl ended after ${faults.length} of 3 faults`] : [],
        exits,
        pages: [
          ...[...wanted].filter((row) => !got.has(row)).map((row) => `missing ${row}`),
          ...[...got].filter((row) => !wanted.has(row)).map((row) => `extra ${row}`),
          ...reported.filter((url, n) => url === reported[n - 1]).map((url) => `twice ${url}`),
        ],
        repeats: repeats
          .filter((request) => !faults.some((fault) => wasInFlight(request, fault)))
          .map(({ url, worker, at }) => {
            const times = faults.map(
              ({ name, from }) => `${name} ${Math.round(from - at)} ms later`,
            );
            return `${url} was fetched again after ${worker} had it (${times.join(', ')})`;
          }),
        delays: gaps
          .filter(({ atMost }) => atMost < chaos.delay)
          .map(
            ({ url, gap, by }) =>
              `${url} came ${Math.round(gap)} ms after the last request (${by})`,
          ),
      },
    };
  } finally {
    for (const { child } of workers) child.kill('SIGKILL');
    web.close();
  }
}

const wasInFlight = ({ worker, notBefore, answeredAt }: Request, fault: Fault): boolean =>
  fault.victims.includes(worker) && notBefore <= fault.to && answeredAt >= fault.from - COMMIT_TIME;

/** The requests for pages that were made again later. */
function repeatsOf(requests: readonly Request[]): Request[] {
  const last = new Map(requests.map((request) => [request.url, request]));
  return requests.filter(
    (each) => last.get(each.url) !== each && !each.url.endsWith('/robots.txt'),
  );
}

function gapsAt(origin: string, requests: readonly Request[]) {
  const own = requests.filter(({ url }) => url.startsWith(`${origin}/`));
  return own.slice(1).map(({ url, at, worker }, n) => {
    const last = own[n]!;
    return {
      url,
      gap: at - last.at,
      atMost: at - last.notBefore,
      by: `${last.worker}, then ${worker}`,
    };
  });
}
