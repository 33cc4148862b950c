// Memory and time a page as a crawl grows tenfold, and the time to resume a long queue.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { judge } from '../support/judge.js';
import { measure, RXCRAWL, type Cost, type Setting } from '../support/measure.js';
import { pageUrl, withSite, type Site } from './generated.js';
import type { Options } from './options.js';
import { withScratch } from './scratch.js';
import { slowReader } from './slow-reader.js';
import { figure, printTable } from './table.js';

export const SCENARIOS = ['pages', 'input', 'fan-out', 'hosts', 'slow-reader', 'resume'];
const FLAGS = ['--no-save', '-c', '16', '--host-concurrency', '16'];
const HOSTS = 10_000;

interface Result extends Cost {
  readonly fetched: number;
  readonly note: string;
  readonly resumeSeconds?: number;
}

interface Stage {
  readonly site: Site;
  readonly dir: string;
  crawl(args: string[], read?: Setting['read']): Promise<Cost>;
  /** Flags that give these URLs as a file of seeds. */
  input(urls: string[]): string[];
}

function staged<T>(
  shape: { hosts: number; pagesPerHost: number; fanOut: number },
  use: (stage: Stage) => Promise<T>,
): Promise<T> {
  const limit = 60 + Math.ceil((shape.hosts * shape.pagesPerHost) / 300);
  return withScratch((scratch) =>
    withSite({ ...shape, delay: 0, lifetime: 3 * limit }, (site) => {
      const [dir, seeds] = [join(scratch, 'crawl'), join(scratch, 'seeds.txt')];
      return use({
        site,
        dir,
        async crawl(args, read) {
          const command = [...RXCRAWL, 'crawl', '-o', dir, ...FLAGS, ...args];
          const { seconds, cpuSeconds, megabytes } = await measure(command, { limit, read });
          return { seconds, cpuSeconds, megabytes };
        },
        input(urls) {
          fs.writeFileSync(seeds, urls.join('\n'));
          return ['--input', seeds];
        },
      });
    }),
  );
}

/** Holds the server's count and the folder's to what the scenario means to measure. */
async function verify({ site, dir }: Stage, fetched: number, queued = 0): Promise<void> {
  const { pages } = await site.traffic('reset');
  const status = [...RXCRAWL, 'status', '-o', dir, '--format=json'];
  const { stdout } = await measure(status, { read: text });
  const held = JSON.parse(stdout) as { fetched: number; queued: number };
  if (pages === fetched && held.fetched === fetched && held.queued === queued) return;
  throw new Error(
    `expected ${fetched} fetched and ${queued} queued; the server sent ${pages} pages, and status says ${stdout.trim()}`,
  );
}

function whole(size: number, hosts: number): Promise<Result> {
  const pagesPerHost = Math.floor(size / hosts);
  return staged({ hosts, pagesPerHost, fanOut: 5 }, async (stage) => {
    const cost = await stage.crawl(stage.input(stage.site.origins.map((at) => pageUrl(at))));
    await verify(stage, hosts * pagesPerHost);
    return {
      ...cost,
      fetched: hosts * pagesPerHost,
      note: hosts > 1 ? `${figure(hosts)} hosts` : '',
    };
  });
}

const slowlyRead = (size: number): Promise<Result> =>
  staged({ hosts: 1, pagesPerHost: size, fanOut: 5 }, async (stage) => {
    const { read, seen } = slowReader(stage.site, size);
    const cost = await stage.crawl([pageUrl(stage.site.origins[0]!), '--format=jsonl'], read);
    await verify(stage, size);
    if (seen.lines !== size) throw new Error(`${seen.lines} lines for ${size} pages`);
    const note = `at most ${figure(seen.greatestLead)} pages ahead; ${figure(seen.quietSeconds, 1)} s of waiting not counted`;
    return { ...cost, seconds: cost.seconds - seen.quietSeconds, fetched: size, note };
  });

/** Fetches a hundredth as many pages as it leaves queued. */
function queued(size: number, by: 'input' | 'fan-out', resumes: boolean): Promise<Result> {
  const fetched = Math.floor(size / 100);
  const shape = { hosts: 1, pagesPerHost: size + fetched, fanOut: by === 'input' ? 5 : 1000 };
  return staged(shape, async (stage) => {
    const length = by === 'input' ? shape.pagesPerHost : 1;
    const seeds = Array.from({ length }, (_, n) => pageUrl(stage.site.origins[0]!, n));
    const cost = await stage.crawl([...stage.input(seeds), `--max-pages=${fetched}`]);
    await verify(stage, fetched, size);
    const result = { ...cost, fetched, note: `${figure(size)} left queued` };
    if (!resumes) return result;
    const start = Date.now();
    const { megabytes } = await stage.crawl([`--max-pages=${fetched + 10}`]);
    const { firstAt, pages } = await stage.site.traffic();
    if (pages === 0) throw new Error('the resumed crawl fetched nothing');
    const note = `${result.note}; ${figure(megabytes)} MB when resumed`;
    return { ...result, note, resumeSeconds: (firstAt - start) / 1000 };
  });
}

const perPage = ({ seconds, fetched }: Result): number => (seconds * 1000) / fetched;

export async function scale({ pages, wants }: Options): Promise<unknown> {
  const tenth = Math.floor(pages / 10);
  const resumes = (size: number): boolean => size === pages && wants('resume');
  const scenarios: Record<string, (size: number) => Promise<Result>> = {
    pages: (size) => whole(size, 1),
    input: (size) => queued(size, 'input', resumes(size)),
    'fan-out': (size) => queued(size, 'fan-out', resumes(size)),
    hosts: (size) => whole(size, Math.min(HOSTS, tenth)),
    'slow-reader': slowlyRead,
  };
  const results: (Result & { name: string; size: number })[] = [];
  for (const [name, run] of Object.entries(scenarios)) {
    const isResumed = wants('resume') && (name === 'input' || name === 'fan-out');
    for (const size of wants(name) ? [tenth, pages] : isResumed ? [pages] : []) {
      try {
        const result = await run(size);
        results.push({ name, size, ...result });
        console.error(
          `${name}, ${figure(size)}: ${figure(result.seconds, 1)} s, ${figure(result.megabytes)} MB`,
        );
      } catch (error) {
        judge(false, `${name}, ${figure(size)}: ${(error as Error).message}`);
      }
    }
  }
  printTable(
    ['Scenario', 'Fetched', 'Seconds', 'CPU seconds', 'ms a page', 'Peak MB', 'Note'],
    results.map((one) => [
      one.name,
      figure(one.fetched),
      figure(one.seconds, 1),
      figure(one.cpuSeconds, 1),
      figure(perPage(one), 3),
      figure(one.megabytes),
      one.note,
    ]),
  );
  for (const large of results.filter(({ size }) => size === pages)) {
    const { name, megabytes, resumeSeconds } = large;
    judge(megabytes < 300, `${name}: peak ${figure(megabytes)} MB (target under 300)`);
    const small = results.find((one) => one.name === name && one.size === tenth);
    if (small) {
      const ratio = perPage(large) / perPage(small);
      judge(
        ratio <= 1.2,
        `${name}: a page takes ${figure(ratio, 2)} times as long as at a tenth of the size (target at most 1.2)`,
      );
    }
    if (resumeSeconds !== undefined) {
      judge(
        resumeSeconds < 2,
        `${name}: first request ${figure(resumeSeconds, 2)} s after resuming (target under 2)`,
      );
    }
  }
  return results;
}
